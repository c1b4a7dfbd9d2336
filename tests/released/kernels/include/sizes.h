#pragma once

constexpr unsigned BLOCK = 64;
