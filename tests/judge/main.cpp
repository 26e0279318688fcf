// flopcheck-judge: executes flopcheck's command lines, one after another, in one process.
//
// The tests use it for `doctor --from FILE --json`, which only reads a file and judges it.
//
// A request on standard input is a list of words. A NUL ends each word, and an empty word ends the
// list. The reply on standard output is the command's output, a NUL, its exit code and a NUL.
#include <iostream>
#include <string>
#include <vector>

#include "bench/cli/commands.hpp"

int main() {
  std::vector<std::string> words;
  for (std::string word; std::getline(std::cin, word, '\0');) {
    if (!word.empty()) {
      words.push_back(word);
      continue;
    }
    int exit_code = 2;
    try {
      exit_code = flopcheck::dispatch(words, "");
    } catch (const std::exception& error) {
      std::cout << error.what();
    }
    std::cout << '\0' << exit_code << '\0' << std::flush;
    words.clear();
  }
}
