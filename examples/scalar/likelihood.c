// One step of Felsenstein's pruning for DNA. A site whose partial likelihoods have all become tiny is scaled
// up, and its count of scalings grows by one.
#define TINY 0x1p-256

void prune(int sites, const double* p_left, const double* p_right, const double* left, const double* right,
           double* parent, int* scaled) {
  for (int site = 0; site < sites; ++site, left += 4, right += 4, parent += 4) {
    int all_are_tiny = 1;
    for (int from = 0; from < 4; ++from) {
      double by_left = 0;
      double by_right = 0;
      for (int to = 0; to < 4; ++to) {
        by_left += p_left[4 * from + to] * left[to];
        by_right += p_right[4 * from + to] * right[to];
      }
      parent[from] = by_left * by_right;
      if (parent[from] >= TINY) all_are_tiny = 0;
    }
    for (int from = 0; from < 4 && all_are_tiny; ++from) parent[from] /= TINY;
    scaled[site] = all_are_tiny;
  }
}
