// Built-in formulas of nn and array, written the obvious way. They must all pass.
#include <math.h>
#include <stdint.h>

#define EACH(i, count) for (int i = 0; i < (count); ++i)
#define EACH_ROW for (int row = 0; row < rows; ++row, x += cols)

static float largest(int n, const float* x) {
  float top = -INFINITY;
  EACH(i, n) top = fmaxf(top, x[i]);
  return top;
}

static float log_total(int n, const float* x, float top) {
  float total = 0;
  EACH(i, n) total += expf(x[i] - top);
  return logf(total);
}

float gelu(float x) { return 0.5F * x * (1 + erff(x * 0.70710678F)); }

void log_softmax(int rows, int cols, const float* x, float* y) {
  EACH_ROW {
    const float top = largest(cols, x);
    const float total = log_total(cols, x, top);
    EACH(j, cols) y[row * cols + j] = (x[j] - top) - total;
  }
}

void logsumexp(int rows, int cols, const float* x, float* y) {
  EACH_ROW {
    const float top = largest(cols, x);
    y[row] = top == -INFINITY ? top : top + log_total(cols, x, top);
  }
}

void cross_entropy(int rows, int cols, const float* x, const int32_t* label, float* loss) {
  EACH_ROW loss[row] = log_total(cols, x, largest(cols, x)) - (x[label[row]] - largest(cols, x));
}

void rms_norm(int rows, int cols, const float* x, const float* weight, double eps, float* y) {
  EACH_ROW {
    float squares = 0;
    EACH(j, cols) squares += x[j] * x[j];
    const float scale = 1 / sqrtf(squares / (float)cols + (float)eps);
    EACH(j, cols) y[row * cols + j] = x[j] * scale * weight[j];
  }
}

void rope(int rows, int cols, const float* x, const float* cos, const float* sin, float* y) {
  const int half = cols / 2;
  EACH_ROW EACH(j, half) {
    y[row * cols + j] = x[j] * cos[row * half + j] - x[j + half] * sin[row * half + j];
    y[row * cols + j + half] = x[j + half] * cos[row * half + j] + x[j] * sin[row * half + j];
  }
}

// In one pass, as flash attention does it.
void attention(int causal, int m, int n, int d, const float* q, const float* k, const float* v, float* o) {
  for (int i = 0; i < m; ++i, q += d, o += d) {
    float top = -INFINITY;
    float total = 0;
    EACH(p, d) o[p] = 0;
    EACH(j, causal ? i + 1 : n) {
      float score = 0;
      EACH(p, d) score += q[p] * k[j * d + p];
      score /= sqrtf((float)d);
      const float next = fmaxf(top, score);
      total = total * expf(top - next) + expf(score - next);
      EACH(p, d) o[p] = o[p] * expf(top - next) + expf(score - next) * v[j * d + p];
      top = next;
    }
    EACH(p, d) o[p] /= total;
  }
}

void causal_attention(int n, int d, const float* q, const float* k, const float* v, float* o) {
  attention(1, n, n, d, q, k, v, o);
}

// Welford's method.
float variance(int n, const float* x) {
  float mean = 0;
  float squares = 0;
  EACH(i, n) {
    const float step = x[i] - mean;
    mean += step / (float)(i + 1);
    squares += step * (x[i] - mean);
  }
  return squares / (float)n;
}

void cumsum(int n, const float* x, float* y) { EACH(i, n) y[i] = x[i] + (i > 0 ? y[i - 1] : 0); }

void segment_sum(int segments, const float* x, const int32_t* start, float* y) {
  EACH(s, segments) {
    y[s] = 0;
    for (int j = start[s]; j < start[s + 1]; ++j) y[s] += x[j];
  }
}

void stencil(int n, const float* x, float* y) {
  EACH(i, n) y[i] = ((i > 0 ? x[i - 1] : 0) + (i + 1 < n ? x[i + 1] : 0)) - 2 * x[i];
}
