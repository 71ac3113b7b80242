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

# Nor does it need GNU's linker.
printf '#!/bin/sh\ncase "$*" in *-Wl,* | *-Xlinker*) exit 1 ;; esac\nexec cc "$@"\n' >plain-cc
chmod +x plain-cc
rm weir-*/build/libweir.so.1
build -C weir-* library CC="$SCRATCH/plain-cc"
rm weir-*/build/libweir.so.1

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

    # shellcheck disable=SC2046 # several flags
    cc -shared -fPIC $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --define-prefix --cflags weir) \
        "$prefix/share/weir/configs/plugins/holt_winters.c" -o libholt.so
    "$prefix/bin/weir" check-plugin libholt.so >log
done
