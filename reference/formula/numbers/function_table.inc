// Every function of the formula language, one row each. A new function needs nothing but its row.
//
//     ROW(name, arguments, on the host, on the GPU, members of FunctionFacts in their order...)
//
// A row needs only its value in Arb, and then has `none, none` for the screens:
//
//     ROW(erfi, 1, none, none, .arb = ARB(arb_hypgeom_erfi(y, x, bits)))
//
// At a pole that its row does not name, a sweep is inconclusive.
// The two screens take the routine of the same name. On the host it is SLEEF's, with the error bound u10, u15
// or u35; or `libm`'s; or a `vector` instruction. On the GPU it is `cuda`'s, and CUDA's gamma and Bessel
// functions have errors past what the screen allows for. A screened function must be monotonic in x or in
// |x|, unless its row gives it a wave or poles.
//
// The words in capitals are explained in functions.cpp, and the other helpers in function_helpers.hpp and
// special.hpp. Whoever includes this file defines ROW, to take the columns that it needs.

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
ROW(airy_ai_prime, 1, none, none, .lower = {-inf, nan}, .upper = {inf, -0.0}, .ripple = like_airy_slopes,
    .arb = ARB(arb_hypgeom_airy(nullptr, y, nullptr, nullptr, x, bits + 2 * whole)))
ROW(airy_bi_prime, 1, none, none, .lower = {-inf, nan}, .upper = {inf, inf}, .ripple = like_airy_slopes,
    .arb = ARB(arb_hypgeom_airy(nullptr, nullptr, nullptr, y, x, bits + 2 * whole)))
ROW(i0e, 1, none, none, .lower = {-inf, 0}, .upper = {inf, 0}, .at_zero = 1,
    .arb = ACB(acb_hypgeom_bessel_i_scaled(y, ComplexBall().get(), x, bits)), .ball = by_even_symmetry)
ROW(i1e, 1, none, none, .lower = {-inf, -0.0}, .upper = {inf, 0}, .at_zero = 0, .odd = true,
    .arb = ACB(acb_hypgeom_bessel_i_scaled(y, ComplexBall(Ball::of(1.0, bits)).get(), x, bits)), .ball = by_symmetry)
ROW(k0e, 1, none, none, .lower = {0, inf}, .upper = {inf, 0}, .at_zero = inf,
    .arb = ACB(acb_hypgeom_bessel_k_scaled(y, ComplexBall().get(), x, bits)))
ROW(k1e, 1, none, none, .lower = {0, inf}, .upper = {inf, 0}, .at_zero = inf,
    .arb = ACB(acb_hypgeom_bessel_k_scaled(y, ComplexBall(Ball::of(1.0, bits)).get(), x, bits)))
ROW(erfcx, 1, none, none, .lower = {-inf, inf}, .upper = {inf, 0}, .at_zero = 1, .arb = scaled_erfc)
ROW(erfcinv, 1, none, none, .lower = {0, inf}, .upper = {2, -inf}, .at_zero = inf,
    .arb = ARB(arb_hypgeom_erfcinv(y, x, bits)))
ROW(erfi, 1, none, none, .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_hypgeom_erfi(y, x, bits + 2 * whole)))
ROW(dawson, 1, none, none, .lower = {-inf, -0.0}, .upper = {inf, 0}, .at_zero = 0, .odd = true,
    .arb = dawson_integral)
ROW(fresnel_s, 1, none, none, .lower = {-inf, -0.5}, .upper = {inf, 0.5}, .at_zero = 0, .odd = true,
    .ripple = like_fresnel, .arb = ARB(arb_hypgeom_fresnel(y, nullptr, x, 1, bits + 2 * whole)))
ROW(fresnel_c, 1, none, none, .lower = {-inf, -0.5}, .upper = {inf, 0.5}, .at_zero = 0, .odd = true,
    .ripple = like_fresnel, .arb = ARB(arb_hypgeom_fresnel(nullptr, y, x, 1, bits + 2 * whole)))
ROW(rgamma, 1, none, none, .lower = {-inf, nan}, .upper = {inf, 0}, .at_zero = 0, .odd = true,
    .ripple = ever_wilder, .arb = ARB(arb_rgamma(y, x, bits + whole)))
ROW(trigamma, 1, none, none, .lower = {-inf, nan}, .upper = {inf, 0}, .at_zero = inf, .poles = Poles::gamma,
    .arb = trigamma_of)
ROW(zeta, 1, none, none, .lower = {-inf, nan}, .upper = {inf, 1}, .at_zero = -0.5, .pole = 1,
    .ripple = ever_wilder, .arb = riemann_zeta)
ROW(ei, 1, none, none, .other_name = "expint", .lower = {-inf, -0.0}, .upper = {inf, inf}, .at_zero = -inf,
    .pole = 0, .arb = ARB(arb_hypgeom_ei(y, x, bits + whole)))
ROW(si, 1, none, none, .at_zero = 0, .odd = true, .ripple = like_sinc, .arb = ARB(arb_hypgeom_si(y, x, bits)),
    .ball = arc_tangent)
ROW(ci, 1, none, none, .lower = {0, -inf}, .upper = {inf, 0}, .at_zero = -inf, .ripple = like_sinc,
    .arb = ARB(arb_hypgeom_ci(y, x, bits)))
ROW(shi, 1, none, none, .lower = {-inf, -inf}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_hypgeom_shi(y, x, bits + whole)))
ROW(chi, 1, none, none, .lower = {0, -inf}, .upper = {inf, inf}, .at_zero = -inf,
    .arb = ARB(arb_hypgeom_chi(y, x, bits + whole)))
ROW(dilog, 1, none, none, .lower = {-inf, -inf}, .upper = {1}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_hypgeom_dilog(y, x, bits)))
ROW(clausen, 1, none, none, .lower = {-inf, nan}, .upper = {inf, nan}, .at_zero = 0, .odd = true,
    .ripple = RIPPLE(1, 1.02), .arb = clausen_of)
ROW(lambertw, 1, none, none, .lower = {-0x1.78b56362cef38p-2}, .upper = {inf, inf}, .at_zero = 0, .odd = true,
    .arb = ARB(arb_lambertw(y, x, 0, bits)), .ball = lambert)
ROW(lambertw_m1, 1, none, none, .lower = {-0x1.78b56362cef38p-2}, .upper = {0, -inf}, .at_zero = -inf,
    .arb = ARB(arb_lambertw(y, x, 1, bits)), .ball = lambert)
ROW(ellipk, 1, none, none, .lower = {-inf, 0}, .upper = {1, inf}, .arb = ACB(acb_elliptic_k(y, x, bits)))
ROW(ellipe, 1, none, none, .lower = {-inf, inf}, .upper = {1, 1}, .arb = ACB(acb_elliptic_e(y, x, bits)))
ROW(sinpi, 1, none, none, .lower = {-inf, nan}, .upper = {inf, nan}, .at_zero = 0, .odd = true,
    .ripple = RIPPLE(pi, 1), .arb = ARB(arb_sin_pi(y, x, bits)), .ball = by_symmetry)
ROW(cospi, 1, none, none, .lower = {-inf, nan}, .upper = {inf, nan}, .at_zero = 1, .ripple = RIPPLE(pi, 1),
    .arb = ARB(arb_cos_pi(y, x, bits)))

// Special functions of an order and an argument.
ROW(besselj, 2, none, none, .lower = {-inf, 0}, .upper = {inf, 0}, .ripple = RIPPLE(1, 1),
    OF_AN_ORDER(acb_hypgeom_bessel_j(y, nu, x, bits + whole)))
ROW(bessely, 2, none, none, .lower = {0}, .upper = {inf, 0}, .ripple = RIPPLE(1, 1),
    OF_AN_ORDER(acb_hypgeom_bessel_y(y, nu, x, bits + whole)))
ROW(besseli, 2, none, none, .upper = {inf, inf}, OF_AN_ORDER(acb_hypgeom_bessel_i(y, nu, x, bits + whole)))
ROW(besselk, 2, none, none, .lower = {0}, .upper = {inf, 0},
    OF_AN_ORDER(acb_hypgeom_bessel_k(y, nu, x, bits + whole)))
ROW(expn, 2, none, none, .other_name = "expint", .lower = {0}, .upper = {inf, 0},
    OF_AN_ORDER(acb_hypgeom_expint(y, nu, x, bits + whole)))
ROW(polylog, 2, none, none, .upper = {1}, OF_AN_ORDER(acb_polylog(y, nu, x, bits)))
ROW(hurwitz, 2, none, none, .other_name = "zeta", .lower = {0}, .upper = {inf, 0},
    OF_AN_ORDER(acb_hurwitz_zeta(y, nu, x, bits)))
ROW(gammainc, 2, none, none, .lower = {0}, .upper = {inf, 1},
    OF_AN_ORDER(acb_hypgeom_gamma_lower(y, nu, x, 1, bits + whole)))
ROW(gammaincc, 2, none, none, .lower = {0}, .upper = {inf, 0},
    OF_AN_ORDER(acb_hypgeom_gamma_upper(y, nu, x, 1, bits + whole)))

// Bits, and the values of codes.
ROW(bit_and, 2, none, none, ON_BITS)
ROW(bit_or, 2, none, none, ON_BITS)
ROW(bit_xor, 2, none, none, .other_name = "xor", ON_BITS)
ROW(shift_left, 2, none, none, ON_BITS)
ROW(shift_right, 2, none, none, ON_BITS)
ROW(popcount, 2, none, none, ON_BITS)
ROW(e2m1, 1, none, none, DECODES(2, 1, finite))
ROW(e2m3, 1, none, none, DECODES(2, 3, finite))
ROW(e3m2, 1, none, none, DECODES(3, 2, finite))
ROW(e4m3, 1, none, none, DECODES(4, 3, top_is_nan))
ROW(e5m2, 1, none, none, DECODES(5, 2, ieee))
ROW(e4m3fnuz, 1, none, none, DECODES(4, 3, no_negative_zero))
ROW(e5m2fnuz, 1, none, none, DECODES(5, 2, no_negative_zero))
ROW(e8m0, 1, none, none, DECODES(8, 0, scale))
ROW(f16, 1, none, none, DECODES(5, 10, ieee))
ROW(bf16, 1, none, none, DECODES(8, 7, ieee))
ROW(f32, 1, none, none, DECODES(8, 23, ieee))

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
