#include <gtest/gtest.h>

#include "backends/plugin.h"

namespace {

// Released plugins were compiled against these offsets. A member may only be added after them.
TEST(PluginAbi, KeepsItsLayout) {
  EXPECT_EQ(FLOPCHECK_ABI_VERSION, 1);
#define AT(member) offsetof(FlopcheckPlugin, member)
  size_t expected = 0;
  for (const size_t offset : {AT(struct_size),   AT(abi_version),    AT(backend),
                              AT(libraries),     AT(last_error),     AT(list_drivers),
                              AT(list_devices),  AT(open),           AT(close),
                              AT(allocate),      AT(release_buffer), AT(write),
                              AT(read),          AT(prepare_kernel), AT(prepare_routine),
                              AT(release_step),  AT(submit),         AT(poll),
                              AT(wait),          AT(read_telemetry), AT(standard_libraries),
                              AT(checks),        AT(run_check),      AT(read_programs),
                              AT(reuse_program), AT(read_spills),    AT(last_error_code)}) {
    EXPECT_EQ(offset, expected);
    expected += 8;
  }
  EXPECT_EQ(offsetof(FlopcheckDevice, unsupported), 56);
  EXPECT_EQ(offsetof(FlopcheckDevice, type), 88);
  EXPECT_EQ(offsetof(FlopcheckDevice, uses_host_memory), 104);
  EXPECT_EQ(offsetof(FlopcheckDevice, clock_khz), 112);
  // Past the padding at the struct's earlier end, which a released plugin may leave unset.
  EXPECT_EQ(offsetof(FlopcheckDevice, features), 120);
  EXPECT_EQ(offsetof(FlopcheckDevice, memory_bytes_per_s), 128);
  EXPECT_EQ(offsetof(FlopcheckDevice, max_loop_steps), 136);
  EXPECT_EQ(offsetof(FlopcheckDevice, watchdog_ms), 140);
  EXPECT_EQ(offsetof(FlopcheckKernel, arguments), 40);
  EXPECT_EQ(offsetof(FlopcheckKernel, group_size), 56);
  EXPECT_EQ(offsetof(FlopcheckRoutine, argument_count), 40);
  EXPECT_EQ(sizeof(FlopcheckArgument), 16);
}

}  // namespace
