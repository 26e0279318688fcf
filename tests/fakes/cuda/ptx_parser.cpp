// From the text of one kernel to instructions whose operands are registers.
#include <cstdio>

#include "tests/fakes/cuda/ptx.hpp"

namespace fake::ptx {
namespace {

using flopcheck::mentions;
using flopcheck::split;
using flopcheck::Strings;

// "0f3F800000" and "0d3FF0000000000000" are the bits of a float and of a double.
uint64_t bits_of(const std::string& literal) {
  if (literal.starts_with("0f") || literal.starts_with("0d"))
    return std::stoull(literal.substr(2), nullptr, 16);
  return std::stoull(literal, nullptr, 0);
}

class Parser {
 public:
  Kernel parse(std::string_view text) {
    for (const std::string& line : split(text, "\n")) {
      const Strings words = split(line.substr(0, line.find("//")), " \t,;{}");
      if (!words.empty()) take(words, line);
    }
    for (const auto& [index, label] : branches_)
      kernel_.instructions[index].offset = labels_.at(label);
    kernel_.register_count = static_cast<int>(places_.size());
    return kernel_;
  }

 private:
  void take(const Strings& words, const std::string& line) {
    const std::string& first = words.front();
    if (first == ".param") {
      kernel_.parameters.push_back({place_of(words.back()), 0, words[1].ends_with("64")});
    } else if (first == ".maxntid") {
      kernel_.max_threads = std::stoi(words[1]);
    } else if (first == ".shared") {
      take_shared_array(words.back());
    } else if (first.ends_with(':')) {
      labels_[first.substr(0, first.size() - 1)] = std::ssize(kernel_.instructions);
    } else if (!first.starts_with('.') && first != ")") {
      take_instruction(words, line);
    }
  }

  // Its name stands for its offset in the block's shared memory.
  void take_shared_array(const std::string& declaration) {
    const Strings parts = split(declaration, "[]");
    kernel_.constants.push_back(
        {place_of(parts[0]), static_cast<uint64_t>(kernel_.shared_bytes), false});
    kernel_.shared_bytes += std::stoi(parts[1]);
  }

  void take_instruction(Strings words, const std::string& line) {
    Instruction instruction;
    if (words[0].starts_with('@')) {
      instruction.guard_negated = words[0][1] == '!';
      instruction.guard = place_of(words[0].substr(instruction.guard_negated ? 2 : 1));
      words.erase(words.begin());
    }
    std::string form = words[0];
    if (is_removed(form.c_str())) return;
    if (form == "bra" || form == "bra.uni") {
      instruction.flow = Flow::branch;
      branches_[kernel_.instructions.size()] = words[1];
    } else if (form == "bar.sync" || form == "ret") {
      instruction.flow = form == "ret" ? Flow::exit : Flow::barrier;
    } else {
      if (form == "mov.b64" && words.size() == 4)
        form += line.find('{') < line.find(',') ? ".split" : ".join";
      instruction.operation = find_operation(form);
      if (instruction.operation == nullptr)
        std::fprintf(stderr, "the test driver does not know %s\n", form.c_str());
      require(instruction.operation != nullptr, CUDA_ERROR_INVALID_PTX);
      for (size_t i = 1; i < words.size(); ++i)
        instruction.operands.at(i - 1) = operand(words[i], form, i, instruction);
    }
    kernel_.instructions.push_back(instruction);
  }

  int operand(const std::string& word, const std::string& form, size_t position,
              Instruction& instruction) {
    if (word.starts_with('[')) {
      const Strings parts = split(word, "[+]");
      instruction.earlier_offset = instruction.offset;
      instruction.offset = parts.size() > 1 ? std::stoll(parts[1]) : 0;
      return place_of(parts[0]);
    }
    if (word[0] != '-' && std::isdigit(word[0]) == 0) return place_of(word);
    // A shift's count has 32 bits, and the addend of a widening product has 64.
    const bool wide = form.starts_with("mad.wide") ? position == 4
                                                   : mentions(split(form, ".").back(), "64") &&
                                                         !(form.starts_with("sh") && position == 3);
    const std::string name = word + (wide ? " wide" : "");
    if (!places_.contains(name)) kernel_.constants.push_back({place_of(name), bits_of(word), wide});
    return place_of(name);
  }

  int place_of(const std::string& name) {
    return places_.try_emplace(name, places_.size()).first->second;
  }

  Kernel kernel_;
  std::map<std::string, int> places_ = {{"%tid.x", thread_register}, {"%ctaid.x", block_register}};
  std::map<std::string, int64_t> labels_;
  std::map<size_t, std::string> branches_;
};

}  // namespace

Kernel parse_kernel(std::string_view text) {
  return Parser().parse(text);
}

}  // namespace fake::ptx
