// LAPACK's routines, each with one value of its result too large by 1e-11 of itself.
#include <dlfcn.h>
#include <stddef.h>

#define REAL(name) ((__typeof__(&name))dlsym(dlopen("liblapack.so.3", RTLD_NOW), #name))

static void spoil(double* value) { *value *= 1 + 1e-11; }

void dpotrf_(const char* uplo, int* n, double* a, int* lda, int* info, size_t length) {
  REAL(dpotrf_)(uplo, n, a, lda, info, length);
  spoil(&a[*n - 1]);
}

void dgetrf_(int* m, int* n, double* a, int* lda, int* pivots, int* info) {
  REAL(dgetrf_)(m, n, a, lda, pivots, info);
  spoil(&a[*m - 1]);
}

void dgeqrf_(int* m, int* n, double* a, int* lda, double* tau, double* work, int* length, int* info) {
  REAL(dgeqrf_)(m, n, a, lda, tau, work, length, info);
  if (*length >= 0) spoil(tau);
}

void dgesv_(int* n, int* k, double* a, int* lda, int* pivots, double* b, int* ldb, int* info) {
  REAL(dgesv_)(n, k, a, lda, pivots, b, ldb, info);
  spoil(b);
}

void dtrtrs_(const char* uplo, const char* trans, const char* diag, int* n, int* k, double* a, int* lda,
             double* b, int* ldb, int* info, size_t first, size_t second, size_t third) {
  REAL(dtrtrs_)(uplo, trans, diag, n, k, a, lda, b, ldb, info, first, second, third);
  spoil(b);
}

void dsyev_(const char* job, const char* uplo, int* n, double* a, int* lda, double* w, double* work,
            int* length, int* info, size_t first, size_t second) {
  REAL(dsyev_)(job, uplo, n, a, lda, w, work, length, info, first, second);
  if (*length >= 0) spoil(w);
}
