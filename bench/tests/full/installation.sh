#!/usr/bin/env bash
# Installs the last commit from its tarball, its .deb and a clone, removes the sources, and uses it.
set -euo pipefail
PATH=${PATH#"$WEIR_BUILD:"}
unset MAKEFLAGS
git clone -q . "$SCRATCH/clone"
cd "$SCRATCH"
build() { make -s -j"$(nproc)" CFLAGS=-O1 "$@" >>"$SCRATCH/log"; }

build -C clone dist deb install PREFIX="$SCRATCH/from-clone"
dpkg-deb -x clone/build/weir_*.deb from-deb
dpkg-deb -f clone/build/weir_*.deb Depends | grep -q libhdf5
tar xf clone/build/weir-*.tar.gz

# The library alone asks for no package.
mkdir no-packages
PKG_CONFIG_LIBDIR=$SCRATCH/no-packages build -C weir-* library 2>errors
[ ! -s errors ]
[ "$(readelf -d weir-*/build/libweir.so.1 | grep NEEDED | grep -cv 'lib[cm]\.so')" = 0 ]

build -C weir-* install DESTDIR="$SCRATCH/staged"
build -C weir-* uninstall DESTDIR="$SCRATCH/staged"
[ -z "$(find staged ! -type d)" ]
build -C weir-* install PREFIX="$SCRATCH/from-tarball"
rm -rf clone weir-*

for prefix in "$SCRATCH"/{from-clone,from-tarball,from-deb/usr}; do
    cd "$(mktemp -d -p "$SCRATCH")"
    "$prefix/bin/weir" run examples/first --quick >log 2>&1
    [ -n "$(find plots/first -name '*.pdf')" ]
    [ -n "$(find "$prefix/share/man/man1" -name 'weir.1*' -size +2)" ]

    flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --define-prefix --cflags --libs weir)
    for example in "$prefix"/share/doc/weir/core/examples/*.c; do
        # shellcheck disable=SC2086 # several flags
        cc "$example" $flags -o example
        LD_LIBRARY_PATH=$prefix/lib ./example </dev/null >log
    done
done
