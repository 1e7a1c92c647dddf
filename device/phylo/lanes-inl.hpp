// A site's 16 values in vectors of any width up to 8, and the two kinds of child that supply them.
// Included once for each Highway target, inside its namespace.

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag tag;
inline constexpr std::size_t lanes = hn::MaxLanes(tag);
inline constexpr std::size_t site_vectors = site_size / lanes;

struct Site {
  Vector part[site_vectors];
};

HWY_INLINE Site load_site(const double* values) {
  Site site;
  ULPGATE_UNROLL
  for (std::size_t v = 0; v < site_vectors; ++v) site.part[v] = hn::LoadU(tag, values + v * lanes);
  return site;
}

/// The processor's own prefetcher stops at each page, and while a block's logarithms are taken.
HWY_INLINE void prefetch_later_site(const double* values) {
  prefetch<sizeof(Site)>(values, 16 * sizeof(Site));
}

HWY_INLINE void store_site(const Site& site, double* values) {
  ULPGATE_UNROLL
  for (std::size_t v = 0; v < site_vectors; ++v) hn::StoreU(site.part[v], tag, values + v * lanes);
}

HWY_INLINE Site operator*(const Site& a, const Site& b) {
  Site product;
  ULPGATE_UNROLL
  for (std::size_t v = 0; v < site_vectors; ++v) product.part[v] = hn::Mul(a.part[v], b.part[v]);
  return product;
}

HWY_INLINE double sum_of_products(const Site& a, const Site& b) {
  Vector sums[2] = {hn::Zero(tag), hn::Zero(tag)};
  ULPGATE_UNROLL
  for (std::size_t v = 0; v < site_vectors; ++v) sums[v % 2] = hn::MulAdd(a.part[v], b.part[v], sums[v % 2]);
  return hn::GetLane(hn::SumOfLanes(tag, hn::Add(sums[0], sums[1])));
}

/// Value l of the result is value l ^ Bit of the site.
template <std::size_t Bit>
HWY_INLINE Site exchange(const Site& site) {
  Site result;
  ULPGATE_UNROLL
  for (std::size_t v = 0; v < site_vectors; ++v) {
    if constexpr (Bit >= lanes) {
      result.part[v] = site.part[v ^ (Bit / lanes)];
    } else if constexpr (Bit == 1) {
      result.part[v] = hn::Reverse2(tag, site.part[v]);
    } else {
      result.part[v] = hn::SwapAdjacentBlocks(site.part[v]);
    }
  }
  return result;
}

/// One 4 x 4 matrix for each rate. As y[i] = sum over k of m[i][i ^ k] x[i ^ k], a product takes three
/// fixed shuffles, and no broadcast or horizontal sum.
class Matrices {
 public:
  /// Entry (i, j) of rate c is `matrices[c * rate_step + i * row_step + j * column_step]`.
  HWY_INLINE explicit Matrices(const double* matrices, std::size_t rate_step = states * states,
                               std::size_t row_step = states, std::size_t column_step = 1) {
    double entries[states][site_size];
    for (std::size_t rate = 0; rate < rates; ++rate, matrices += rate_step) {
      ULPGATE_UNROLL
      for (std::size_t entry = 0; entry < states * states; ++entry) {
        const std::size_t i = entry / states;
        const std::size_t j = entry % states;
        entries[i ^ j][rate * states + i] = matrices[i * row_step + j * column_step];
      }
    }
    ULPGATE_UNROLL
    for (std::size_t k = 0; k < states; ++k) diagonals_[k] = load_site(entries[k]);
  }

  HWY_INLINE Site operator()(const Site& x) const {
    const Site x1 = exchange<1>(x);
    const Site x2 = exchange<2>(x);
    const Site x3 = exchange<1>(x2);
    Site y = diagonals_[0] * x;
    ULPGATE_UNROLL
    for (std::size_t v = 0; v < site_vectors; ++v) {
      y.part[v] = hn::MulAdd(diagonals_[1].part[v], x1.part[v], y.part[v]);
      y.part[v] = hn::MulAdd(diagonals_[2].part[v], x2.part[v], y.part[v]);
      y.part[v] = hn::MulAdd(diagonals_[3].part[v], x3.part[v], y.part[v]);
    }
    return y;
  }

 private:
  Site diagonals_[states];
};

struct Unchanged {
  HWY_INLINE Site operator()(const Site& x) const { return x; }
};

/// An inner child's sites, each passed through a linear map.
template <class Map>
struct InnerSites {
  HWY_INLINE InnerSites(const Child& child, const Map& linear_map) : vector(child.vector), map(linear_map) {}
  HWY_INLINE Site operator[](std::size_t site) const {
    prefetch_later_site(vector + site * site_size);
    return map(load_site(vector + site * site_size));
  }

  const double* vector;
  Map map;
};

/// A tip's sites. It has only 16 values, so the map is applied to those in advance.
struct TipSites {
  template <class Map>
  HWY_INLINE TipSites(const Child& child, const Map& map) : codes(child.codes) {
    for (std::size_t code = 0; code < tip_codes; ++code) {
      const double* row = child.tips + code * states;
      Site site;
      ULPGATE_UNROLL
      for (std::size_t v = 0; v < site_vectors; ++v) site.part[v] = load_repeated(row, v);
      mapped[code] = map(site);
    }
  }
  HWY_INLINE Site operator[](std::size_t site) const { return mapped[codes[site] % tip_codes]; }

  template <class D = Tag>
  static HWY_INLINE hn::Vec<D> load_repeated(const double* row, std::size_t v) {
    if constexpr (hn::MaxLanes(D()) > states) {
      const auto half = hn::LoadU(hn::CappedTag<hn::TFromD<D>, states>(), row);
      return Combine(D(), half, half);
    } else {
      return hn::LoadU(D(), row + v * lanes % states);
    }
  }

  const std::uint8_t* codes;
  Site mapped[tip_codes];
};

/// Returns `work(sites)` for whichever kind of child this is.
template <class Map, class Work>
HWY_INLINE auto with_sites(const Child& child, const Map& map, const Work& work) {
  if (child.tips != nullptr) return work(TipSites(child, map));
  return work(InnerSites<Map>(child, map));
}
