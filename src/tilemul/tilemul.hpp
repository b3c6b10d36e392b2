#pragma once

#include <tilemul/aah.hpp>
#include <tilemul/aat.hpp>
#include <tilemul/batched.hpp>
#include <tilemul/gemm.hpp>
#include <tilemul/half.hpp>
#include <tilemul/offload.hpp>
#include <tilemul/options.hpp>
#include <tilemul/plan.hpp>
#include <tilemul/version.hpp>
