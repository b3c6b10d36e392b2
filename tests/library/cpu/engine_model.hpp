#pragma once

// The matrix engines' kernels on a plain C++ model of their instructions, which any CPU can run.

#include <tilemul/cpu/engine.hpp>

namespace tilemul::test {

extern detail::cpu::Engine const modelled_amx;
extern detail::cpu::Engine const modelled_vnni;

} // namespace tilemul::test
