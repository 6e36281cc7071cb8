/* Preloaded into a program that uses the OpenSSL provider. For each call below that succeeds in
 * libringmill, it adds "FUNCTION PROCESS THREAD" to the file that RINGMILL_CALL_LOG names.
 * With RINGMILL_GUARD_STACKS, an asynchronous job that overruns its stack crashes at once. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): it gives RTLD_DEFAULT */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ringmill.h"

static int log_file = -1;

/* A server may later clear its environment, or give up its rights. */
__attribute__((constructor)) static void open_log(void) {
  const char* path = getenv("RINGMILL_CALL_LOG");
  if (path != NULL) log_file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

/* OpenSSL loads the provider with local symbols, which RTLD_NEXT does not search. */
static void* in_library(const char* name) {
  void* library = dlopen("libringmill.so", RTLD_NOW | RTLD_NOLOAD);
  if (library == NULL) abort();
  return dlsym(library, name);
}

static ringmill_status logged(const char* name, ringmill_status status) {
  if (status == RINGMILL_OK)
    dprintf(log_file, "%s %d %lu\n", name, (int)getpid(), (unsigned long)pthread_self());
  return status;
}

/* OpenSSL would take the stack from the heap, where an overrun goes unseen. */
static void* guarded_stack(size_t* size) {
  const size_t guard = 128 << 10;
  char* low = mmap(NULL, guard + *size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (low == MAP_FAILED || mprotect(low + guard, *size, PROT_READ | PROT_WRITE) != 0) abort();
  logged("guarded_stack", RINGMILL_OK);
  return low + guard;
}

static void keep_stack(void* stack) { (void)stack; }

__attribute__((constructor)) static void guard_stacks(void) {
  if (getenv("RINGMILL_GUARD_STACKS") == NULL) return;
  int (*set)(void* (*)(size_t*), void (*)(void*)) = dlsym(RTLD_DEFAULT, "ASYNC_set_mem_functions");
  if (set == NULL || !set(guarded_stack, keep_stack)) abort();
}

#define FORWARD(name, ...) \
  logged(#name, ((__typeof__(ringmill_##name)*)in_library("ringmill_" #name))(__VA_ARGS__))

ringmill_status ringmill_keygen(const ringmill_scheme* scheme, ringmill_keys** public_key,
                                ringmill_keys** secret_key, const uint8_t* seed, size_t seed_size) {
  return FORWARD(keygen, scheme, public_key, secret_key, seed, seed_size);
}

ringmill_status ringmill_key_import(ringmill_keys** key, const ringmill_scheme* scheme,
                                    ringmill_key_kind kind, const uint8_t* raw, size_t raw_size) {
  return FORWARD(key_import, key, scheme, kind, raw, raw_size);
}

ringmill_status ringmill_encapsulate(const ringmill_scheme* scheme, uint8_t* ciphertext,
                                     size_t ciphertext_size, uint8_t* shared, size_t shared_size,
                                     const ringmill_keys* public_key, const uint8_t* coins,
                                     size_t coins_size) {
  return FORWARD(encapsulate, scheme, ciphertext, ciphertext_size, shared, shared_size, public_key,
                 coins, coins_size);
}

ringmill_status ringmill_decapsulate(const ringmill_scheme* scheme, uint8_t* shared,
                                     size_t shared_size, const ringmill_keys* secret_key,
                                     const uint8_t* ciphertext, size_t ciphertext_size,
                                     ringmill_reuse reuse) {
  return FORWARD(decapsulate, scheme, shared, shared_size, secret_key, ciphertext, ciphertext_size,
                 reuse);
}

ringmill_status ringmill_sign_framed(const ringmill_scheme* scheme, uint8_t* signature,
                                     size_t signature_size, const ringmill_keys* secret_key,
                                     const uint8_t* message, size_t message_size,
                                     const ringmill_framing* framing, ringmill_signing mode,
                                     const uint8_t* coins, size_t coins_size) {
  return FORWARD(sign_framed, scheme, signature, signature_size, secret_key, message, message_size,
                 framing, mode, coins, coins_size);
}

ringmill_status ringmill_verify_framed(const ringmill_scheme* scheme,
                                       const ringmill_keys* public_key, const uint8_t* signature,
                                       size_t signature_size, const uint8_t* message,
                                       size_t message_size, const ringmill_framing* framing) {
  return FORWARD(verify_framed, scheme, public_key, signature, signature_size, message,
                 message_size, framing);
}
