// The step of likelihood.c on vectors of four states. The faulty form compares a site's sum with the
// threshold, where it should compare the largest.
#include <math.h>
#include <string.h>

typedef double States __attribute__((vector_size(32)));

static void along_a_branch(const double* p, const double* child, States* result) {
  States column[4];
  for (int to = 0; to < 4; ++to) column[to] = (States){p[to], p[4 + to], p[8 + to], p[12 + to]} * child[to];
  *result = (column[0] + column[1]) + (column[2] + column[3]);
}

static void prune_by(int uses_sum, int sites, const double* p_left, const double* p_right, const double* left,
                     const double* right, double* parent, int* scaled) {
  for (int site = 0; site < sites; ++site, left += 4, right += 4, parent += 4) {
    States x;
    States y;
    along_a_branch(p_left, left, &x);
    along_a_branch(p_right, right, &y);
    x *= y;
    const double size = uses_sum ? x[0] + x[1] + x[2] + x[3] : fmax(fmax(x[0], x[1]), fmax(x[2], x[3]));
    scaled[site] = size < 0x1p-256;
    x *= scaled[site] ? 0x1p256 : 1;
    memcpy(parent, &x, sizeof x);
  }
}

void prune_simd(int sites, const double* p_left, const double* p_right, const double* left,
                const double* right, double* parent, int* scaled) {
  prune_by(0, sites, p_left, p_right, left, right, parent, scaled);
}

void faulty_prune_simd(int sites, const double* p_left, const double* p_right, const double* left,
                       const double* right, double* parent, int* scaled) {
  prune_by(1, sites, p_left, p_right, left, right, parent, scaled);
}
