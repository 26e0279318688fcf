#include <gtest/gtest.h>

#include "backends/plugin_kit.hpp"
#include "bench/measure/peer_copies.hpp"

namespace flopcheck {
namespace {

// Each driver key is a way to fail.
struct FailingBackend {
  static constexpr const char* name = "failing";
  static constexpr const char* libraries = "";
  static kit::Pairs list_drivers() { return {}; }
  static std::vector<kit::Device> list_devices(const std::string& /*key*/) { return {}; }
  static std::unique_ptr<FlopcheckSession> open(const std::string& key, uint32_t /*index*/) {
    if (key == "api") throw kit::Failure(FLOPCHECK_ERROR, "lost", {"apiOpen", -4});
    if (key == "memory") throw std::bad_alloc();
    if (key == "thread") throw std::system_error(EAGAIN, std::generic_category());
    throw kit::Failure(FLOPCHECK_ERROR, "no code");
  }
};

std::tuple<std::string, int, int> codes_after_opening(const char* key) {
  const FlopcheckPlugin* table = kit::table<FailingBackend>();
  FlopcheckSession* session = nullptr;
  EXPECT_NE(table->open(key, 0, &session), FLOPCHECK_OK);
  const char* call = nullptr;
  int32_t code = 0;
  int32_t error_number = 0;
  table->last_error_code(&call, &code, &error_number);
  return {call == nullptr ? "none" : call, code, error_number};
}

TEST(FailureCodes, AreThoseOfAPluginsLastFailure) {
  EXPECT_EQ(codes_after_opening("api"), std::tuple("apiOpen", -4, 0));
  EXPECT_EQ(codes_after_opening("memory"), std::tuple("none", 0, ENOMEM));
  EXPECT_EQ(codes_after_opening("thread"), std::tuple("none", 0, EAGAIN));
  EXPECT_EQ(codes_after_opening("other"), std::tuple("none", 0, 0));
}

TEST(FailureCodes, ReachTheRowOfAFailedPeerCopy) {
  std::vector<Target> targets(1);
  targets[0].device.backend = "failing";
  targets[0].device.pci_address = "a";
  PeerCopies copies(targets);
  copies.take(targets[0], 0, {{"copy a b", "error failed: lost"}, {"code a b", "apiCopy 700"}});
  Result row;
  copies.add_round(targets[0], {}, row);
  EXPECT_EQ(row.outcome, Outcome::error);
  EXPECT_TRUE(row.failure.is("failing", 700));
  EXPECT_EQ(row.failure.call, "apiCopy");
}

}  // namespace
}  // namespace flopcheck
