// Jobs of hours, from made-up samples.
#include <gtest/gtest.h>

#include "bench/programs/jobs/job_record.hpp"

namespace flopcheck {
namespace {

// Each phase is its length in seconds, and how busy the GPU is; below 0 the job has none.
JobState answer_after(const std::vector<std::pair<int, double>>& phases) {
  JobRecorder recorder;
  double time_s = 0;
  double busy_ns = 0;
  for (const auto& [seconds, share] : phases) {
    for (int second = 0; second < seconds; ++second) {
      JobProcess process{.pid = 7, .state = 'R', .cpu_s = ++time_s};
      busy_ns += 1e9 * std::max(share, 0.0);
      if (share >= 0) process.engines["card 1 compute"].busy = busy_ns;
      recorder.add({time_s, {process}});
    }
  }
  return answer_of(recorder.record());
}

TEST(JobRecord, TakesTheTimeBeforeTheGpuForStartUp) {
  EXPECT_EQ(answer_after({{600, -1}, {5, 0.9}}), JobState::gpu);
  EXPECT_EQ(answer_after({{600, -1}}), JobState::cpu);
}

TEST(JobRecord, IsNotFooledByAShortUseOfTheGpu) {
  EXPECT_EQ(answer_after({{5, 0.9}, {7200, -1}}), JobState::cpu);
  EXPECT_EQ(answer_after({{5, 0.9}, {7200, 0}}), JobState::gpu_idle);
  EXPECT_EQ(answer_after({{4, 0.9}, {16, -1}}), JobState::cpu);
  EXPECT_EQ(answer_after({{4, 0.9}, {16, 0}}), JobState::gpu_idle);
}

TEST(JobRecord, LetsAJobSaveItsResultsAndComeBackToItsGpu) {
  EXPECT_EQ(answer_after({{16, 0.9}, {4, -1}}), JobState::gpu);
  EXPECT_EQ(answer_after({{3600, 0.9}, {7200, 0}, {3600, 0.9}}), JobState::gpu);
}

TEST(JobRecord, IgnoresACounterThatStepsBackAndReturns) {
  JobRecorder recorder;
  for (int second = 0; second < 10; ++second) {
    JobProcess process{.pid = 7};
    process.engines["card 1 compute"].busy = second % 2 == 0 ? 5e9 : 4e9;
    recorder.add({1.0 * second, {process}});
  }
  EXPECT_EQ(answer_of(recorder.record()), JobState::gpu_idle);
}

TEST(JobRecord, DoesNotJudgeProcessesThatItSeesOnlyOnce) {
  JobRecorder recorder;
  for (int second = 0; second < 10; ++second)
    recorder.add({1.0 * second, {{.pid = 7}, {.pid = 8 + second, .state = 'R', .cpu_s = 0.5}}});
  EXPECT_EQ(answer_of(recorder.record()), JobState::unknown);
}

TEST(JobRecord, TellsAJobThatGetsLittleCpuTimeFromOneThatWantsLittle) {
  for (const auto& [sleeps_per_s, answer] :
       {std::pair(0.0, JobState::cpu), {1.0, JobState::unknown}}) {
    JobRecorder recorder;
    for (int second = 0; second < 10; ++second) {
      recorder.add({1.0 * second,
                    {{.pid = 7,
                      .state = 'R',
                      .cpu_s = 0.02 * second,
                      .sleeps = 5 + sleeps_per_s * second}}});
    }
    EXPECT_EQ(answer_of(recorder.record()), answer);
  }
}

// A shell and its child, which computes. Each letter is a second: x if the child cannot be read.
JobRecord record_of_child(std::string_view sightings) {
  JobRecorder recorder;
  double time_s = 0;
  for (const char seen : sightings) {
    ++time_s;
    recorder.add({time_s, {{.pid = 7}, {.pid = 8, .cpu_s = time_s, .readable = seen != 'x'}}});
  }
  return recorder.record();
}

TEST(JobRecord, DoesNotTakeAProcessThatStartsOrEndsForAClosedOne) {
  for (const char* sightings : {"...x", "x...", "x..x", "..x..x"})
    EXPECT_EQ(answer_of(record_of_child(sightings)), JobState::cpu) << sightings;
}

TEST(JobRecord, DoesNotJudgeAProcessThatStaysClosed) {
  for (const char* sightings : {"xx", "xxxx", "....xx"}) {
    const JobRecord record = record_of_child(sightings);
    EXPECT_EQ(answer_of(record), JobState::unknown) << sightings;
    EXPECT_TRUE(record.unknown_s.contains(UnknownReason::denied)) << sightings;
  }
}

}  // namespace
}  // namespace flopcheck
