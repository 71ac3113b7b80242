/* What a user of the library builds against. */
#include "tests/program.h"

START_TEST(each_public_header_compiles_alone_and_is_in_weir_h)
{
    shell_ok("cd \"$PROJECT/core/include\" && for header in weir/*.h; do"
             " cc -std=c11 -Wall -Wextra -Wpedantic -Werror -I. -fsyntax-only -include $header -xc "
             "/dev/null &&"
             " { [ $header = weir/weir.h ] || [ $header = weir/plugin.h ] || grep -q \"<$header>\" "
             "weir/weir.h; } || { echo "
             "$header; exit 1; }; done");
}
END_TEST

START_TEST(the_headers_and_their_initialisers_compile_as_cpp)
{
    shell_ok("echo '#include <weir/weir.h>' > all.cpp &&"
             " grep -ohE '^#define WEIR_[A-Z0-9_]+_INIT' \"$PROJECT\"/core/include/weir/*.h |"
             " sed -E 's/#define (.*)_INIT/\\L\\1 my_\\1\\E = \\1_INIT;/' >> all.cpp && grep -q "
             "_INIT all.cpp &&"
             " c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -I\"$PROJECT/core/include\" "
             "-fsyntax-only all.cpp");
}
END_TEST

START_TEST(the_shared_library_exports_the_public_functions_only)
{
    shell_ok("nm -D --defined-only \"$WEIR_BUILD/libweir.so.1\" | awk '{print $3}' |"
             " grep -vxE '__bss_start|_edata|_end' |" /* which the linker gold adds by itself */
             " sort > exported &&"
             " cc -E -P -I\"$PROJECT/core/include\" \"$PROJECT/core/include/weir/weir.h\" |"
             " grep -oE '\\bweir_[a-z0-9_]+\\(' | tr -d '(' | sort -u | diff - exported");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(each_public_header_compiles_alone_and_is_in_weir_h,
              the_headers_and_their_initialisers_compile_as_cpp,
              the_shared_library_exports_the_public_functions_only);
}
