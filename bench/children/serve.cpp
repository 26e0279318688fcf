#include <cstdio>
#include <cstdlib>
#include <new>

#include "bench/children/protocol.hpp"
#include "bench/os/channel.hpp"
#include "bench/os/process.hpp"

namespace flopcheck {
namespace {

RawJson failure_json(Outcome outcome, const char* detail, const FailureCode& code) {
  return {{"outcome", info(outcome).name}, {"detail", detail}, {"code", to_stored(code)}};
}

}  // namespace

void serve(const std::function<RawJson(const std::string& op, const RawJson& request)>& handle) {
  if (!open_channel()) {
    std::fputs("This program is a part of flopcheck, which starts it when needed.\n", stderr);
    std::_Exit(2);
  }
  // What a driver prints must arrive before the answer, and even if it then crashes.
  std::setvbuf(stdout, nullptr, _IONBF, 0);

  while (const auto line = receive_line()) {
    RawJson answer;
    try {
      const RawJson request = RawJson::parse(*line);
      answer = {{"reply", handle(request.at("op"), request)}};
    } catch (const Failure& failure) {
      answer = failure_json(failure.outcome(), failure.what(), failure.code());
    } catch (const std::bad_alloc&) {
      answer = failure_json(Outcome::exhausted, "out of host memory", {.error_number = ENOMEM});
    } catch (const std::exception& error) {
      answer = failure_json(Outcome::error, error.what(), {.error_number = error_number_of(error)});
    }
    send_all(json_line(answer));
  }
}

}  // namespace flopcheck
