#include "bench/results/reading/archive_reader.hpp"

#include "bench/base/time.hpp"

namespace flopcheck {
namespace {

// About 8 MB. It is also how far a file is searched for what settles a number such as 1,234.
constexpr size_t rows_for_batch = 4'000;
// About 2 GB of memory.
constexpr size_t max_archive_rows = 5'000'000;
// One thread reads the rows, and cannot feed more than these.
constexpr unsigned max_packing_threads = 8;

}  // namespace

void ArchiveReader::read(std::streambuf& input, const std::string& name, bool optional) {
  pieces_.clear();
  rows_in_runs_.clear();
  std::optional<RowReader> reader;
  for (bool more = true;;) {
    try {
      if (!reader) reader.emplace(input, name);
      while (rows_in_batch_ < rows_for_batch && (more = reader->next()))
        take(*reader, name, optional);
    } catch (const UsageError& error) {
      if (!optional) throw;
      return skip_file(name, error.what());
    }
    if (!more) break;
    reader->settle_style();
    hand_over_batch();
  }
  if (!reader->encoding_problem().empty()) encoding_problems_.push_back(reader->encoding_problem());
}

void ArchiveReader::take(const RowReader& reader, const std::string& name, bool optional) {
  std::string key(reader.view(Column::run_id));
  const auto [place, is_new] =
      pieces_.try_emplace(key.append("\n").append(reader.view(Column::host)), batch_.size());
  reader.check_rows_in_run(++rows_in_runs_[key]);
  if (is_new) batch_.push_back({name, optional, reader.time()});
  batch_[place->second].rows.push_back(reader.keep());
  ++rows_in_batch_;
}

void ArchiveReader::skip_file(const std::string& name, const std::string& problem) {
  if (bad_files_.insert(name).second) problems_.push_back(problem);
}

void ArchiveReader::hand_over_batch() {
  rows_in_all_ += std::exchange(rows_in_batch_, 0);
  if (rows_in_all_ > max_archive_rows) {
    throw UsageError("the files have more rows than the limit of " +
                     std::to_string(max_archive_rows) + "; give fewer hosts or years at a time");
  }
  finish_packing();
  std::swap(packing_, batch_);
  pieces_.clear();
  const size_t threads = std::min<size_t>(
      {std::thread::hardware_concurrency(), max_packing_threads, packing_.size() / 8});
  try {
    while (helpers_.size() + 1 < threads) helpers_.emplace_back([this] { pack_pieces(); });
  } catch (const std::system_error&) {  // Under a limit on processes, fewer will do.
  }
}

void ArchiveReader::pack_pieces() {
  for (size_t index = next_to_pack_++; index < packing_.size(); index = next_to_pack_++) {
    Piece& piece = packing_[index];
    try {
      StoredRun run = recorded_run(piece.rows, piece.file);
      run.timestamp = piece.time == 0 ? "" : timestamp_text(piece.time);
      if (adjust_) adjust_(run);
      piece.run.emplace(std::move(run));
    } catch (const std::bad_alloc&) {
      out_of_memory_ = true;
    } catch (const std::exception& error) {
      piece.problem = error.what();
    }
  }
}

void ArchiveReader::finish_packing() {
  pack_pieces();
  helpers_.clear();
  next_to_pack_ = 0;
  if (out_of_memory_) throw std::bad_alloc();
  for (Piece& piece : packing_) add(piece);
  packing_.clear();
}

void ArchiveReader::add(Piece& piece) {
  if (piece.run) {
    piece.run->share(patterns_);
    const StoredRun& outline = piece.run->outline();
    const std::string id = outline.id;
    const auto [place, is_new] = places_.try_emplace(id + "\n" + outline.host, entries_.size());
    if (is_new) {
      entries_.push_back({piece.time, std::move(*piece.run)});
      files_of_entries_.emplace_back();
    } else if (const auto series = entries_[place->second].run.merge(std::move(*piece.run))) {
      piece.problem = piece.file + ": run " + id + " has another result elsewhere for " + *series;
    }
    add_once(files_of_entries_[place->second], piece.file);
  }
  if (piece.problem.empty()) return;
  if (!piece.optional) throw UsageError(piece.problem);
  skip_file(piece.file, piece.problem);
}

Archive ArchiveReader::finish() {
  hand_over_batch();
  finish_packing();
  const auto is_bad = [this](const std::string& file) { return bad_files_.contains(file); };
  std::vector<Archive::Entry> whole;
  whole.reserve(entries_.size());
  for (size_t index = 0; index < entries_.size(); ++index) {
    if (!std::ranges::all_of(files_of_entries_[index], is_bad))
      whole.push_back(std::move(entries_[index]));
  }
  entries_ = {};
  return Archive(std::move(whole));
}

}  // namespace flopcheck
