// Every function of the formula language, one row each. A new function needs nothing but its row.
//
//     ROW(name, arguments, on the host, on the GPU, members of FunctionFacts in their order...)
//
// A row needs only its value in Arb, and then has `none, none` for the screens:
//
//     ROW(zeta, 1, none, none, .upper = {inf, 1}, .arb = ARB(arb_zeta(y, x, bits)))
//
// At a pole that its row does not name, such as this one's at 1, a sweep is inconclusive.
// The two screens take the routine of the same name. On the host it is SLEEF's, with the error bound u10, u15
// or u35; or `libm`'s; or a `vector` instruction. On the GPU it is `cuda`'s, and CUDA's gamma and Bessel
// functions have errors past what the screen allows for. A screened function must be monotonic in x or in
// |x|, unless its row gives it a wave or poles.
//
// ARB and MOVES are explained in functions.cpp, and the other helpers in function_helpers.hpp. Whoever
// includes this file defines ROW, to take the columns that it needs.

// NOLINTBEGIN(bugprone-branch-clone): rows with no vector form make equal cases
// Roots, exponentials and logarithms.
ROW(sqrt, 1, vector, cuda, .lower = {0}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_sqrt(y, x, bits)), .libm = sqrtl, .fast = fast_sqrt, .screened_at_any_size = true)
ROW(cbrt, 1, u35, cuda, .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_root_ui(y, x, 3, bits)), .ball = by_symmetry, .libm = cbrtl, .moves = slower_than_x,
    .screened_at_any_size = true)
ROW(exp, 1, u10, cuda, .lower = {-inf, 0}, .upper = {inf, inf}, .at_zero = 1,
    .arb = ARB(arb_exp(y, x, bits + whole)), .libm = expl, .fast = fast_exp, .screened_at_any_size = true)
ROW(exp2, 1, u10, cuda, .lower = {-inf, 0}, .upper = {inf, inf}, .at_zero = 1,
    .arb = ARB(arb_pow(y, exactly(2), x, bits + whole)), .libm = exp2l, .moves = MOVES(if_small(r, 3 * y)),
    .screened_at_any_size = true)
ROW(exp10, 1, u10, cuda, .lower = {-inf, 0}, .upper = {inf, inf}, .at_zero = 1,
    .arb = ARB(arb_pow(y, exactly(10), x, bits + whole)), .libm = exp10l, .moves = MOVES(if_small(r, 3 * y)),
    .screened_at_any_size = true)
ROW(expm1, 1, u10, cuda, .lower = {-inf, -1}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_expm1(y, x, bits + whole)), .libm = expm1l, .moves = like_exp,
    .screened_at_any_size = true)
ROW(log, 1, u35, cuda, .lower = {0, -inf}, .upper = {inf, inf}, .at_zero = -inf,
    .arb = ARB(arb_log(y, x, bits)), .libm = logl, .moves = like_log, .screened_at_any_size = true)
ROW(log2, 1, u35, cuda, .lower = {0, -inf}, .upper = {inf, inf}, .at_zero = -inf,
    .arb = ARB(logarithm(y, ball, 2, bits)), .libm = log2l, .moves = like_log, .screened_at_any_size = true)
ROW(log10, 1, u10, cuda, .lower = {0, -inf}, .upper = {inf, inf}, .at_zero = -inf,
    .arb = ARB(logarithm(y, ball, 10, bits)), .libm = log10l, .moves = like_log, .screened_at_any_size = true)
ROW(log1p, 1, u10, cuda, .lower = {-1, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_log1p(y, x, bits)), .libm = log1pl, .moves = MOVES(if_small(r / (1 + x), 1)))

// Angles.
ROW(sin, 1, u35, cuda, .lower = {-inf, nan}, .upper = {inf, nan}, .at_zero = 0, .odd = true,
    .wave = Wave::steady, .arb = ARB(arb_sin(y, x, bits)), .libm = sinl, .moves = MOVES(r))
ROW(cos, 1, u35, cuda, .lower = {-inf, nan}, .upper = {inf, nan}, .at_zero = 1,
    .wave = Wave::steady, .arb = ARB(arb_cos(y, x, bits)), .libm = cosl, .moves = MOVES(r))
ROW(tan, 1, u35, cuda, .lower = {-inf, nan}, .upper = {inf, nan}, .at_zero = 0, .odd = true,
    .poles = Poles::tangent, .arb = ARB(arb_tan(y, x, bits)), .libm = tanl,
    .moves = MOVES(if_small(r * (1 + std::abs(y)), 1 + std::abs(y))))
ROW(asin, 1, u35, cuda, .lower = {-1}, .upper = {1}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_asin(y, x, bits)), .libm = asinl)
ROW(acos, 1, u35, cuda, .lower = {-1}, .upper = {1, 0}, .arb = ARB(arb_acos(y, x, bits)), .libm = acosl)
ROW(atan, 1, u35, cuda, .at_zero = 0, .odd = true, .arb = ARB(arb_atan(y, x, bits)), .ball = arc_tangent,
    .libm = atanl, .moves = slower_than_x, .screened_at_any_size = true)
ROW(sinh, 1, u35, cuda, .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_sinh(y, x, bits + whole)), .libm = sinhl, .moves = like_exp, .screened_at_any_size = true)
ROW(cosh, 1, u35, cuda, .lower = {-inf, inf}, .upper = {inf, inf}, .at_zero = 1, .grows_with_magnitude = true,
    .arb = ARB(arb_cosh(y, x, bits + whole)), .libm = coshl, .moves = like_exp, .screened_at_any_size = true)
ROW(tanh, 1, u35, cuda, .lower = {-inf, -1}, .upper = {inf, 1}, .at_zero = 0, .odd = true,
    .saturates_past = 355, .arb = ARB(arb_tanh(y, x, bits)), .libm = tanhl, .moves = slower_than_x,
    .screened_at_any_size = true)
ROW(asinh, 1, u10, cuda, .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_asinh(y, x, bits)), .libm = asinhl, .moves = slower_than_x)
ROW(acosh, 1, u10, cuda, .lower = {1, 0}, .upper = {inf, inf}, .at_zero = nan,
    .arb = ARB(arb_acosh(y, x, bits)), .libm = acoshl)
ROW(atanh, 1, u10, cuda, .lower = {-1, -inf}, .upper = {1, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_atanh(y, x, bits)), .libm = atanhl)

// Special functions.
ROW(erf, 1, u10, cuda, .lower = {-inf, -1}, .upper = {inf, 1}, .at_zero = 0, .odd = true,
    .saturates_past = 27, .arb = ARB(arb_hypgeom_erf(y, x, bits)), .libm = erfl, .moves = slower_than_x,
    .screened_at_any_size = true)
ROW(erfc, 1, u15, cuda, .lower = {-inf, 2}, .upper = {inf, 0}, .at_zero = 1,
    .arb = ARB(arb_hypgeom_erfc(y, x, ball.negative() ? bits : bits + 2 * whole)), .libm = erfcl,
    .moves = MOVES(if_small(r * (2 * std::abs(x) + 2), y)), .screened_at_any_size = true)
ROW(erfinv, 1, none, none, .lower = {-1, -inf}, .upper = {1, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_hypgeom_erfinv(y, x, bits)))
ROW(tgamma, 1, u10, none, .lower = {-inf, nan}, .upper = {inf, inf}, .at_zero = inf, .odd = true,
    .poles = Poles::gamma, .arb = ARB(arb_gamma(y, x, bits + whole)), .libm = tgammal)
ROW(lgamma, 1, u10, none, .lower = {-inf, inf}, .upper = {inf, inf}, .at_zero = inf,
    .poles = Poles::gamma, .arb = ARB(log_gamma(y, ball, bits)), .libm = reentrant_lgammal)
ROW(digamma, 1, none, none, .lower = {-inf, nan}, .upper = {inf, inf}, .at_zero = -inf, .odd = true,
    .poles = Poles::gamma, .arb = ARB(arb_digamma(y, x, bits)))
ROW(j0, 1, libm, none, .lower = {-inf, 0}, .upper = {inf, 0}, .at_zero = 1,
    .wave = Wave::bessel, .arb = ARB(arb_hypgeom_bessel_j(y, exactly(0), x, bits + whole)), .libm = j0l)
ROW(j1, 1, libm, none, .lower = {-inf, -0.0}, .upper = {inf, 0}, .at_zero = 0, .odd = true,
    .wave = Wave::bessel, .arb = ARB(arb_hypgeom_bessel_j(y, exactly(1), x, bits + whole)), .libm = j1l)
ROW(y0, 1, libm, none, .lower = {0, -inf}, .upper = {inf, 0}, .at_zero = -inf,
    .wave = Wave::bessel, .arb = ARB(arb_hypgeom_bessel_y(y, exactly(0), x, bits + whole)), .libm = y0l)
ROW(y1, 1, libm, none, .lower = {0, -inf}, .upper = {inf, 0}, .at_zero = -inf,
    .wave = Wave::bessel, .arb = ARB(arb_hypgeom_bessel_y(y, exactly(1), x, bits + whole)), .libm = y1l)
ROW(i0, 1, none, none, .lower = {-inf, inf}, .upper = {inf, inf}, .at_zero = 1,
    .arb = ARB(arb_hypgeom_bessel_i(y, exactly(0), x, bits + whole)), .ball = modified_bessel)
ROW(i1, 1, none, none, .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_hypgeom_bessel_i(y, exactly(1), x, bits + whole)), .ball = modified_bessel)
ROW(k0, 1, none, none, .lower = {0, inf}, .upper = {inf, 0}, .at_zero = inf,
    .arb = ARB(arb_hypgeom_bessel_k(y, exactly(0), x, bits + whole)), .ball = modified_bessel)
ROW(k1, 1, none, none, .lower = {0, inf}, .upper = {inf, 0}, .at_zero = inf,
    .arb = ARB(arb_hypgeom_bessel_k(y, exactly(1), x, bits + whole)), .ball = modified_bessel)
ROW(airy_ai, 1, none, none, .lower = {-inf, 0}, .upper = {inf, 0}, .wave = Wave::airy,
    .arb = ARB(arb_hypgeom_airy(y, nullptr, nullptr, nullptr, x, bits + 2 * whole)))
ROW(airy_bi, 1, none, none, .lower = {-inf, 0}, .upper = {inf, inf}, .wave = Wave::airy,
    .arb = ARB(arb_hypgeom_airy(nullptr, nullptr, y, nullptr, x, bits + 2 * whole)))

// Steps.
ROW(logb, 1, libm, cuda, .lower = {-inf, inf}, .upper = {inf, inf}, .at_zero = -inf, .stepped = true,
    .grows_with_magnitude = true, .ball = exponent_of)
ROW(floor, 1, vector, cuda, ROUNDS_TO_INTEGER)
ROW(ceil, 1, libm, cuda, ROUNDS_TO_INTEGER)
ROW(trunc, 1, libm, cuda, ROUNDS_TO_INTEGER)
ROW(round, 1, libm, cuda, ROUNDS_TO_INTEGER)
ROW(rint, 1, libm, cuda, .other_name = "nearbyint", ROUNDS_TO_INTEGER)

// Functions of two arguments.
ROW(fmod, 2, libm, cuda, .stepped = true, .ball_of_two = left_over)
ROW(remainder, 2, libm, cuda, .stepped = true, .ball_of_two = left_over)
ROW(copysign, 2, vector, cuda, .stepped = true, .on_nan = OnNan::copies, .ball_of_two = with_sign)
ROW(pow, 2, u10, cuda, .on_nan = OnNan::may_ignore, .ball_of_two = power, .fast_of_two = fast_pow)
ROW(atan2, 2, u35, cuda, .ball_of_two = angle, .fast_of_two = fast_atan2)
ROW(hypot, 2, u35, cuda, .grows_with_magnitude = true, .on_nan = OnNan::may_ignore, .ball_of_two = hypotenuse,
    .fast_of_two = fast_hypot)

#undef ROW
// NOLINTEND(bugprone-branch-clone)
