/* The flopcheck plugin ABI.
 *
 * A plugin is a shared library named flopcheck-BACKEND.so, or .dll on Windows, that exports
 * flopcheck_plugin(). It knows devices and nothing about workloads. It is loaded in a worker
 * process that uses at most one driver and one session, from one thread, so a plugin may change its
 * process's environment.
 *
 * Every struct that can grow starts with its own size and only ever gains members at its end. Read
 * a member only if struct_size covers it. Strings are NUL-terminated. Whatever is passed to a
 * function is borrowed until that function returns. */
#ifndef FLOPCHECK_PLUGIN_H
#define FLOPCHECK_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLOPCHECK_ABI_VERSION 1

typedef int32_t FlopcheckStatus;
enum {
  FLOPCHECK_OK = 0,
  FLOPCHECK_ERROR = 1,         /* The driver or the device failed: a fault of the machine. */
  FLOPCHECK_UNSUPPORTED = 2,   /* A limit of the plugin or the device: no fault. */
  FLOPCHECK_OUT_OF_MEMORY = 3, /* No fault either. */
  FLOPCHECK_ABSENT = 4,        /* The driver or library is not installed, or has no device. */
  FLOPCHECK_BAD_SETTING = 5,   /* The user gave the plugin a setting that it cannot follow. */
  FLOPCHECK_WRONG_RESULT = 6   /* A check got wrong data back: a fault. */
};

enum { FLOPCHECK_DEVICE_CPU = 0, FLOPCHECK_DEVICE_GPU = 1, FLOPCHECK_DEVICE_ACCELERATOR = 2 };

/* Each says that a device runs the schedules with one parameter. The last two need instructions
 * for 16-bit products, and must not be emulated. */
enum {
  FLOPCHECK_FEATURE_F64 = 1, /* REAL_BYTES=8 */
  FLOPCHECK_FEATURE_F16 = 2, /* INPUT_F16=1 */
  FLOPCHECK_FEATURE_BF16 = 4 /* INPUT_BF16=1 */
};

typedef struct FlopcheckSession FlopcheckSession; /* One open device. */
typedef struct FlopcheckBuffer FlopcheckBuffer;   /* Device memory. */
typedef struct FlopcheckStep FlopcheckStep;       /* A kernel or routine, bound to its arguments. */

/* What the driver claims about a device. Any string may be null if it is not known. */
typedef struct FlopcheckDevice {
  size_t struct_size;
  const char* driver;         /* A short name that survives upgrades: "pocl", "nvidia". */
  const char* driver_version; /* The release, not the API level. */
  const char* name;
  const char* hardware_id;  /* A UUID, a PCI address or "cpu". */
  const char* pci_address;  /* As in sysfs: "0000:3b:00.0". */
  const char* architecture; /* "avx2", "sm_90", "gfx1100". */
  const char* unsupported;  /* Why this plugin cannot drive the device; null if it can. */
  uint64_t memory_bytes;
  uint64_t max_buffer_bytes;
  uint64_t local_memory_bytes; /* For one group. */
  uint32_t type;
  uint32_t compute_units; /* For a GPU, 0 if it is not known. */
  uint32_t max_group_size;
  uint32_t vector_width; /* Floats in a CPU's vector register; 0 selects the tiled kernels. */
  uint32_t uses_host_memory;
  uint32_t vendor_id; /* On the PCI bus; 0 if it is not known. */
  uint32_t clock_khz; /* The highest that the compute units are rated for; 0 if it is not known. */
  uint64_t features;  /* A sum of FLOPCHECK_FEATURE_ values. */
  uint64_t memory_bytes_per_s; /* The nominal bandwidth of its own memory; 0 if it is not known. */
  uint32_t max_loop_steps;   /* For one thread in all its loops together; 0 if there is no limit. */
  uint32_t watchdog_ms;      /* A launch this long may get the device reset; 0 if none does. */
  const char* why_no_16_bit; /* Why `features` lacks f16, bf16 or both. */
} FlopcheckDevice;

/* An int if `buffer` is null, else a pointer `value` bytes into the buffer, a multiple of 4096. */
typedef struct FlopcheckArgument {
  FlopcheckBuffer* buffer;
  int64_t value;
} FlopcheckArgument;

/* A one-dimensional launch of a portable kernel. A plugin that compiles ahead of time looks up
 * `schedule` and `name`. One that compiles now builds `source` with `parameters` defined. */
typedef struct FlopcheckKernel {
  size_t struct_size;
  const char* name;
  const char* schedule;
  const char* parameters; /* "NAME=VALUE NAME=VALUE" */
  const char* source;     /* In the dialect of kernels/dialect.h, which it begins with. */
  const FlopcheckArgument* arguments;
  uint32_t argument_count;
  uint32_t group_count;
  uint32_t group_size;
} FlopcheckKernel;

/* A call of a vendor library. All matrices are dense, row-major floats, or doubles for f64.
 *   "gemm": m, n, k, a, b, c
 *   "lstm": batch, inputs, hidden, x, h, c, input weights (4 hidden by inputs), hidden weights
 *           (4 hidden by hidden), bias (4 hidden), next h, next c; the gates are i, f, g, o
 *   "fma":  steps, groups, terms, sums; what fma_packed does with 12 chains of 64 bytes
 * The inputs are written before the routine is prepared, and do not change. For the precisions
 * tf32, f16 and bf16 the plugin rounds them itself, and the output is still float. */
typedef struct FlopcheckRoutine {
  size_t struct_size;
  const char* library;
  const char* operation;
  const char* precision;
  const FlopcheckArgument* arguments;
  uint32_t argument_count;
} FlopcheckRoutine;

typedef void (*FlopcheckPairSink)(void* context, const char* key, const char* value);
typedef void (*FlopcheckDeviceSink)(void* context, const FlopcheckDevice* device);

typedef struct FlopcheckPlugin {
  size_t struct_size;
  uint32_t abi_version;
  const char* backend;   /* As in the file's name. */
  const char* libraries; /* The libraries that prepare_routine knows, separated by spaces. */

  /* Why the last call failed. Valid until the next call. */
  const char* (*last_error)(void);

  /* Reports each driver as a key for the two calls below and a short name. Loads none of them. */
  FlopcheckStatus (*list_drivers)(FlopcheckPairSink sink, void* context);
  FlopcheckStatus (*list_devices)(const char* driver_key, FlopcheckDeviceSink sink, void* context);

  /* `index` counts the devices in the order that list_devices reports them. */
  FlopcheckStatus (*open)(const char* driver_key, uint32_t index, FlopcheckSession** session);
  /* The session's steps and buffers have been released. */
  void (*close)(FlopcheckSession* session);

  /* Buffers start on at least 64 bytes. Copies are complete when they return. */
  FlopcheckStatus (*allocate)(FlopcheckSession* session, uint64_t bytes, FlopcheckBuffer** buffer);
  void (*release_buffer)(FlopcheckBuffer* buffer);
  FlopcheckStatus (*write)(FlopcheckBuffer* buffer, uint64_t offset, const void* from,
                           uint64_t bytes);
  FlopcheckStatus (*read)(FlopcheckBuffer* buffer, uint64_t offset, void* to, uint64_t bytes);

  /* FLOPCHECK_UNSUPPORTED makes the harness try a smaller schedule. A step is released before the
   * buffers that it refers to. */
  FlopcheckStatus (*prepare_kernel)(FlopcheckSession* session, const FlopcheckKernel* kernel,
                                    FlopcheckStep** step);
  /* `version` receives the library's version, valid while the step lives. */
  FlopcheckStatus (*prepare_routine)(FlopcheckSession* session, const FlopcheckRoutine* routine,
                                     FlopcheckStep** step, const char** version);
  void (*release_step)(FlopcheckStep* step);

  /* Starts the steps in order, `repeats` times over. It may finish them before it returns. Every
   * submit is followed by any number of polls and then one wait. */
  FlopcheckStatus (*submit)(FlopcheckSession* session, FlopcheckStep* const* steps,
                            uint32_t step_count, uint32_t repeats);
  /* Never blocks. */
  FlopcheckStatus (*poll)(FlopcheckSession* session, uint32_t* done);
  /* Blocks. `device_s` receives the time by the device's own clock, unchecked; NaN if it has none.
   */
  FlopcheckStatus (*wait)(FlopcheckSession* session, double* device_s);

  /* Reports what the device says about its state, as names and values. It may be called between a
   * submit and its wait. docs/csv.md lists the names that get a column. */
  FlopcheckStatus (*read_telemetry)(FlopcheckSession* session, FlopcheckPairSink sink,
                                    void* context);

  /* The members from here on may be null. */

  /* The libraries that the standard suite includes wherever they are installed. */
  const char* standard_libraries;

  /* The names of the plugin's own checks of its driver, separated by spaces. */
  const char* checks;
  /* Runs and verifies one check, and gives what it measured, in "us" or "GB/s". FLOPCHECK_ABSENT
   * means that it does not apply to this machine. `unit` lives as long as the library. A check in
   * "us" is called a few times in a row, and its first value is dropped. One in "GB/s" is called
   * once, and warms up by itself. */
  FlopcheckStatus (*run_check)(FlopcheckSession* session, const char* name, double* value,
                               const char** unit);

  /* For a driver that compiles slowly and has no cache. The first reports the session's compiled
   * programs, as names and texts of under a megabyte in all. The second gives one of them to a
   * later session on the same device, in the same run. */
  FlopcheckStatus (*read_programs)(FlopcheckSession* session, FlopcheckPairSink sink,
                                   void* context);
  FlopcheckStatus (*reuse_program)(FlopcheckSession* session, const char* name, const char* text);

  /* Compiles a kernel, which comes without its arguments, and tells how much of it did not fit in
   * registers, in any unit. The harness prefers a schedule with less, and best of all with 0. */
  FlopcheckStatus (*read_spills)(FlopcheckSession* session, const FlopcheckKernel* kernel,
                                 uint64_t* amount);

  /* The codes behind last_error. If a function of the backend's own API failed, `call` receives its
   * name, valid until the next call, and `code` what it returned. A library's status is no such
   * code. If the system refused something, `error_number` receives errno.
   * They start as null and 0. */
  void (*last_error_code)(const char** call, int32_t* code, int32_t* error_number);

  /* Used in place of `open` by a worker that is to run kernels with 16-bit inputs. If a driver
   * needs more calls for those, make them only here: should they crash, the other cases still run.
   */
  FlopcheckStatus (*open_for_16_bit)(const char* driver_key, uint32_t index,
                                     FlopcheckSession** session);
} FlopcheckPlugin;

#ifdef _WIN32
#define FLOPCHECK_EXPORT __declspec(dllexport)
#else
#define FLOPCHECK_EXPORT __attribute__((visibility("default")))
#endif

/* The table lives as long as the library. */
FLOPCHECK_EXPORT const FlopcheckPlugin* flopcheck_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
