// Lets the kernels of this folder serve groups of one thread too.
#ifdef THREADS
#define OWN_THREAD THREAD_ID
#else  // A plugin for the packed family need not define THREAD_ID.
#define THREADS 1
#define OWN_THREAD 0
#endif
