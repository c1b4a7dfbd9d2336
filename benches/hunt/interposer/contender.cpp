#include "contender.h"

#include <cxxabi.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

#include "memory.h"

namespace hunt {

std::string source_name(const std::string& symbol) {
  char* text = symbol.rfind("_Z", 0) ? nullptr : abi::__cxa_demangle(symbol.c_str(), 0, 0, 0);
  std::string name = text ? text : symbol;
  free(text);
  for (size_t at; (at = name.find("_INTERNAL_")) != name.npos;)
    name.erase(at, name.find("::", at) + 2 - at);
  if (name.rfind("void ", 0) == 0) name.erase(0, 5);
  // A function as a template's argument may or may not come as `&(name(parameters))`.
  if (name.find("&(") != name.npos)
    name = std::regex_replace(name, std::regex(R"(&\(([\w:]+)\([^()]*\)\))"), "&$1");
  for (int depth = name.back() == ')', at = name.size() - 2; depth; at--) {
    depth += (name[at] == ')') - (name[at] == '(');
    if (!depth) name.resize(at);
  }
  return name;
}

std::vector<Contender> load_contenders(const char* folder) {
  using namespace std::filesystem;
  std::vector<Contender> contenders;
  for (path file : std::set<path>(directory_iterator(folder), directory_iterator())) {
    if (file.extension() != ".cubin") continue;
    Contender& contender = contenders.emplace_back();
    contender.name = file.stem();
    REQUIRE(cuModuleLoad(&contender.module, file.c_str()));
    std::ifstream list(file.replace_extension(".symbols"));
    for (std::string symbol; list >> symbol;) contender.symbols[source_name(symbol)] = symbol;
  }
  return contenders;
}

}  // namespace hunt
