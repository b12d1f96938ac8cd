/* An OpenCL layer that judges a binding from below. A call passes through these stages, then reaches the driver:
 *
 *   guards      written from the system's headers by guards.ts: log, inject failures, check and count handles
 *   tracking    objects.c, kernels.c, svm.c: what cannot be told from a command's signature
 *   providers   files that add or emulate extensions, through PROVIDER
 *
 * A stage saves the table it is given as its `below`, then overwrites the entries it cares about. */
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

/* layer.c */
typedef void Stage(cl_icd_dispatch *table);
Stage install_guards, install_objects, install_kernels, install_svm, install_noop, install_old_version;
void add_provider(Stage *install);
#define PROVIDER(install) \
  __attribute__((constructor)) static void add_##install(void) { add_provider(install); }

/* Holds the layer's one recursive lock to the end of the block. Never call the driver under it. */
#define LOCKED __attribute__((cleanup(unlock), unused)) int locked = lock()
int lock(void);
void unlock(int *);

/* calls.c */
typedef struct {
  const char *name;
  cl_int error;  /* When set, return it and leave the driver alone. */
  bool violated; /* The error is a violation, and not an injected failure. */
} Call;
Call enter(const char *name);
void violation(Call *call, cl_int error, const char *format, ...) __attribute__((format(printf, 3, 4)));
void print_violations(FILE *out);

/* handles.c. SEMAPHORE is for providers. */
typedef enum { DEVICE, CONTEXT, QUEUE, MEM, SAMPLER, PROGRAM, KERNEL, EVENT, SEMAPHORE, SVM, MAPPING, KINDS } Kind;
typedef struct Object {
  const void *address;
  Kind kind;
  int count;               /* References that the application holds. */
  struct Object *previous; /* For the hash table. */
  unsigned long serial;    /* Tells apart the objects that have had this address. */
  size_t size;             /* Of an SVM allocation, or the length of `arguments`. */
  struct Argument *arguments;
} Object;
/* An object as it was at one time, which may since have been released and its address reused. */
typedef struct Argument {
  Object *object;
  unsigned long serial;
} Argument;
extern const char *const kind_names[KINDS];
extern long live[KINDS];
Object *find(const void *address);
Object *created(Kind kind, const void *address);
void use(Call *call, Kind kind, const void *address);
void use_all(Call *call, Kind kind, cl_uint count, const void *addresses);
void retained(const void *address);
void released(const void *address);

/* mappings.c */
void mapped(cl_mem mem, const void *pointer);
void use_mapping(Call *call, cl_mem mem, const void *pointer);
void unmapped(cl_mem mem, const void *pointer);

/* svm.c */
Object *svm_containing(const void *pointer);
/* Remembers that `event`'s command uses these SVM allocations, then gives the event to `out` or releases it. */
void svm_in_flight(const Argument *used, size_t count, cl_event event, cl_event *out);
