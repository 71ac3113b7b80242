#!/usr/bin/env bash
# Builds with clang, with warnings as errors, against an HDF5 that has no hdf5.pc: $WEIR_HDF5, or
# else conda-forge's 1.14. That build must give this one's numbers.
set -euo pipefail
unset MAKEFLAGS
hdf5=${WEIR_HDF5:-$WEIR_BUILD/hdf5}
[ -e "$hdf5/bin/h5cc" ] || micromamba create -q -y -p "$hdf5" -c conda-forge hdf5=1.14 || hdf5=
if [ -n "$hdf5" ]; then
    # Every other package is still found.
    mkdir "$SCRATCH/packages"
    for folder in $(pkg-config --variable pc_path pkg-config | tr : ' '); do
        [ ! -d "$folder" ] || find "$folder" -name '*.pc' ! -name 'hdf5*' -exec ln -sf {} "$SCRATCH/packages" \;
    done
    export PKG_CONFIG_LIBDIR=$SCRATCH/packages PATH=$hdf5/bin:$PATH
fi
make -s -j"$(nproc)" all CC=clang WERROR=1 BUILD="$SCRATCH/build" >"$SCRATCH/log"

for config in bench/tests/kinds/*.yaml; do
    "$SCRATCH/build/weir" run "$config" --no-plots --force -o "$SCRATCH/clang.h5" >"$SCRATCH/log" 2>&1
    weir run "$config" --no-plots --force -o "$SCRATCH/gcc.h5" >"$SCRATCH/log" 2>&1
    weir diff "$SCRATCH/clang.h5" "$SCRATCH/gcc.h5" >"$SCRATCH/log"
done
[ -n "$hdf5" ] || { echo "clang passes; the other HDF5 needs micromamba, or WEIR_HDF5" && exit 77; }
ldd "$SCRATCH/build/weir" | grep "$hdf5/lib/libhdf5" >"$SCRATCH/log"
