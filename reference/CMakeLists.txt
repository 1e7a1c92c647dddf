ulpgate_room(reference PUBLIC ulpgate::core Boost::boost MPFR::MPFR)
