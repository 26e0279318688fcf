// Reads every run of any number of results files, a batch of rows at a time and on several threads.
#pragma once

#include <atomic>
#include <set>
#include <thread>

#include "bench/results/archive.hpp"
#include "bench/results/reading/rows.hpp"

namespace flopcheck {

class ArchiveReader {
 public:
  // `adjust` gets each run as it is read, on any thread.
  explicit ArchiveReader(std::function<void(StoredRun&)> adjust = {})
      : adjust_(std::move(adjust)) {}

  // Both throw a UsageError with the file, line and cause, which may be of an earlier file. The
  // damage in a file that is `optional` goes to problems() instead, and the file is left out.
  void read(std::streambuf& input, const std::string& name, bool optional);
  Archive finish();

  // Leaves out an optional file that could not be opened.
  void skip_file(const std::string& name, const std::string& problem);
  const Strings& problems() const { return problems_; }
  const Strings& encoding_problems() const { return encoding_problems_; }

 private:
  std::function<void(StoredRun&)> adjust_;

  // The rows of one run in one file and batch.
  struct Piece {
    std::string file;
    bool optional;
    int64_t time;
    std::vector<KeptRow> rows;
    std::optional<PackedRun> run;
    std::string problem;
  };

  void take(const RowReader& reader, const std::string& name, bool optional);
  // Other threads pack a batch while this one reads the next.
  void hand_over_batch();
  void pack_pieces();
  void finish_packing();
  void add(Piece& piece);

  std::vector<Piece> batch_;
  std::unordered_map<std::string, size_t> pieces_;        // By run and host, for this file.
  std::unordered_map<std::string, size_t> rows_in_runs_;  // Likewise.
  size_t rows_in_batch_ = 0;
  size_t rows_in_all_ = 0;
  std::vector<Archive::Entry> entries_;
  std::vector<Strings> files_of_entries_;
  std::unordered_map<std::string, size_t> places_;
  PackedRun::Patterns patterns_;
  std::set<std::string> bad_files_;
  Strings problems_;
  Strings encoding_problems_;
  std::atomic<bool> out_of_memory_ = false;
  std::vector<Piece> packing_;
  std::atomic<size_t> next_to_pack_ = 0;
  std::vector<std::jthread> helpers_;  // Last, so that they end before what they use.
};

}  // namespace flopcheck
