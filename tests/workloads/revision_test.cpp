#include "bench/workloads/revision.hpp"

#include <gtest/gtest.h>

#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

// A failure here means that stored baselines lose their speeds. kernels/revisions.txt says what to
// do.
TEST(Revisions, AreAllListed) {
  const std::string listed = read_file(TEST_DATA "/../../kernels/revisions.txt").value();
  Strings in_use;
  for (const Workload& workload : all_workloads()) {
    for (const Schedule& schedule : all_schedules()) {
      const std::string own = fingerprint(workload, schedule);
      if (own.empty()) continue;
      in_use.push_back(own);
      const std::string line = own + " " + kernel_rev(workload, schedule) + " ";
      EXPECT_TRUE(mentions(listed, "\n" + line))
          << "unlisted: " << line << workload.name << " " << schedule.name;
    }
  }
  // A workload that has lost a family or a precision leaves lines behind.
  for (const std::string& line : split(listed, "\n"))
    EXPECT_TRUE(line.starts_with('#') || contains(in_use, line.substr(0, 8))) << "unused: " << line;
}

// The workloads whose revision under tiled-64x64 changes with this edit of its source.
std::string revised_by(const std::string& old_text, const std::string& new_text) {
  const Schedule& original = *std::ranges::find(all_schedules(), "tiled-64x64", &Schedule::name);
  EXPECT_TRUE(mentions(original.source, old_text));
  const std::string source = replaced(original.source, old_text, new_text);
  Schedule edited = original;
  edited.source = source.c_str();
  Strings names;
  for (const Workload& workload : all_workloads()) {
    if (kernel_rev(workload, edited) != kernel_rev(workload, original))
      names.emplace_back(workload.name);
  }
  return join(names, " ");
}

TEST(Revisions, ChangeOnlyForTheKernelsThatWereEdited) {
  EXPECT_EQ(revised_by("void gemm_add_parts(int", "void gemm_add_parts(long"), "gemm");
  EXPECT_EQ(revised_by("real sigmoid(real", "real sigmoid(float"), "lstm");
  EXPECT_EQ(revised_by("void memory_tiled(int", "void memory_tiled(long"), "memory");
  Strings with_kernels;
  for (const Workload& workload : all_workloads()) {
    if (workload.plans.contains("tiled") && workload.name != "upload" &&
        workload.name != "download")
      with_kernels.emplace_back(workload.name);
  }
  EXPECT_EQ(revised_by("#define THREADS", "#define THREADS 2 *"), join(with_kernels, " "));
}

TEST(Revisions, SurviveCommentsLayoutAndMovedFiles) {
  EXPECT_EQ(revised_by(";\n", " ;  // Why.\n\n"), "");
  EXPECT_EQ(revised_by("kernels/tiled/", "elsewhere/"), "");
}

TEST(Revisions, FollowTheParametersAndThePlanAndNotTheSchedulesName) {
  const Workload& gemm = workload_of({"gemm"});
  Schedule schedule = all_schedules().back();
  const std::string before = kernel_rev(gemm, schedule);
  schedule.name = "renamed";
  EXPECT_EQ(kernel_rev(gemm, schedule), before);

  Workload replanned = gemm;
  replanned.plans[schedule.family] = [](const Case& what, const Schedule& with,
                                        const DeviceClaims& on) {
    Plan plan = portable_plan(what, with, on);
    ++plan.launches.front().groups;
    return plan;
  };
  EXPECT_NE(kernel_rev(replanned, schedule), before);
  schedule.parameters += " NEW=1";
  EXPECT_NE(kernel_rev(gemm, schedule), before);
}

}  // namespace
}  // namespace flopcheck
