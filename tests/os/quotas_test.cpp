#include "bench/os/host.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

namespace flopcheck {
namespace {

class Cgroup : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const char* text) const {
    const std::filesystem::path path = root + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  std::string root = testing::TempDir() + "cgroup-XXXXXX";
};

TEST_F(Cgroup, Version2TakesTheTightestAncestor) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/job/memory.max", "1000\n");
  write("sys/fs/cgroup/job/memory.current", "900\n");
  write("sys/fs/cgroup/job/memory.stat", "inactive_file 300\nactive_file 50\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(cpu_quota(root), 1.5);
  EXPECT_EQ(cgroup_free_bytes(root), 450);
}

TEST_F(Cgroup, Version1InAContainerSeesOnlyTheTop) {
  write("proc/self/cgroup", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(cpu_quota(root), 4);
  EXPECT_FALSE(cgroup_free_bytes(root));
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(cpu_quota(root));
}

}  // namespace
}  // namespace flopcheck
