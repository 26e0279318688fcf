#include "bench/commands/input.hpp"

#include <cerrno>
#include <cstring>
#include <iostream>
#include <numeric>

#include "bench/judge/catalog.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/os/files.hpp"
#include "bench/report/shareable.hpp"
#include "bench/results/reading/archive_reader.hpp"

namespace flopcheck {
namespace {

// Searches subfolders too. Hidden files are skipped, because they may be half written.
Strings results_files_in(const std::string& folder) {
  namespace fs = std::filesystem;
  Strings files;
  std::error_code error;
  std::set<std::string> visited = {real_path(folder)};  // Links may lead in a circle.
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = lower_case(entry->path().filename().string());
    std::error_code ignored;
    if (name.starts_with('.') || (entry->is_directory(ignored) &&
                                  !visited.insert(real_path(path_text(entry->path()))).second)) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink(ignored) && !entry->exists(ignored)) {
      // A broken link may have been a host's folder. Reading it fails, which gives the finding.
      entry.disable_recursion_pending();
      files.push_back(path_text(entry->path()));
    } else if (name.ends_with(".csv") && !entry->is_directory(ignored) &&
               !entry->is_other(ignored)) {
      files.push_back(path_text(entry->path()));
    }
  }
  if (error) throw UsageError("cannot read all of " + folder + ": " + error.message());
  if (files.empty()) throw UsageError(folder + ": it has no .csv file");
  std::ranges::sort(files);
  return files;
}

void warn_of_encoding(const std::string& problem) {
  if (problem.empty()) return;
  std::cerr << "flopcheck: warning: " << printable(problem)
            << ". Until then some letters of its labels and names are lost\n";
}

Archive read_with(ArchiveReader& reader, const Strings& paths, std::vector<Finding>& findings) {
  if (paths.empty()) throw UsageError("it needs one or more results files, or folders of them");
  for (const std::string& path : paths) {
    if (!is_folder(path)) {
      reader.read(InputFile(path).bytes(), path, false);
      continue;
    }
    for (const std::string& file : results_files_in(path)) {
      std::optional<InputFile> input;
      try {
        input.emplace(file);
      } catch (const UsageError& error) {
        reader.skip_file(file, error.what());
      }
      if (input) reader.read(input->bytes(), file, true);
    }
  }
  Archive archive = reader.finish();
  for (const std::string& problem : reader.encoding_problems()) warn_of_encoding(problem);
  if (archive.size() == 0) {
    throw UsageError(reader.problems().empty() ? some_of(paths) + ": there is a header and no rows"
                                               : reader.problems().front());
  }
  for (const std::string& problem : reader.problems())
    findings.push_back(make_finding("file-unreadable", the_run, "a file was left out", problem));
  return archive;
}

}  // namespace

InputFile::InputFile(const std::string& path) {
  if (path == "-") return;
  if (is_folder(path)) throw UsageError("cannot read " + path + ": it is a folder");
  if (file_.open(path, std::ios::in | std::ios::binary) == nullptr) {
    throw UsageError("cannot read " + path + ": " + std::strerror(errno));
  }
}

std::streambuf& InputFile::bytes() {
  return file_.is_open() ? file_ : *std::cin.rdbuf();
}

ChosenRuns read_results_file(const std::string& path, const RunChoice& choice) {
  ChosenRuns chosen = read_runs(InputFile(path).bytes(), path, choice);
  warn_of_encoding(chosen.encoding_problem);
  if (chosen.runs_in_file == 0) throw UsageError(path + ": it has a header and no rows");
  if (chosen.hosts.empty()) {
    throw UsageError(path + ": none of its " + counted(chosen.runs_in_file, "run") + " has '" +
                     choice.selector + "' as its id, its label or the start of its timestamp");
  }
  return chosen;
}

Archive read_archive(const Strings& paths, std::vector<Finding>& findings) {
  ArchiveReader reader;
  return read_with(reader, paths, findings);
}

Archive read_archive_to_share(const Strings& paths, std::vector<Finding>& findings) {
  const Cleaner clean = own_cleaner();
  ArchiveReader reader([&](StoredRun& run) { make_shareable(run, clean); });
  Archive archive = read_with(reader, paths, findings);
  make_shareable(findings, clean);
  return archive;
}

std::vector<size_t> chosen_runs(const Archive& archive, const Arguments& arguments) {
  if (!arguments.has("--host")) {
    std::vector<size_t> all(archive.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const std::string host = arguments.text("--host");
  const auto hosts = archive.runs_by_host();
  if (hosts.contains(host)) return hosts.at(host);
  Strings names;
  for (const auto& entry : hosts) names.push_back(entry.first);
  throw UsageError("there is no run of " + host + "; the hosts are " + some_of(names));
}

}  // namespace flopcheck
