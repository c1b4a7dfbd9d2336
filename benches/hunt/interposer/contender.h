// Another build of the program's device code.
#pragma once

#include <cuda.h>

#include <map>
#include <string>
#include <vector>

namespace hunt {

// A symbol as the source spells it, with no parameters. Compilers mangle local names differently.
std::string source_name(const std::string& symbol);

struct Contender {
  std::string name;
  CUmodule module;
  // By their source names.
  std::map<std::string, std::string> symbols;
};

// One for each cubin in the folder. A file of symbols lies beside each.
std::vector<Contender> load_contenders(const char* folder);

}  // namespace hunt
