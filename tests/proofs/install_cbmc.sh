#!/bin/sh
# Usage: install_cbmc.sh FOLDER
#
# Puts cbmc, goto-cc and goto-instrument of version 6 or later in FOLDER/bin. Debian 12 has no CBMC
# and Ubuntu 24.04 has version 5, so the packages are those of the next release, from the system's
# own mirror. They are only unpacked, and run on that release's C library. Nothing needs root.
set -eu

mkdir -p "$1/bin"
folder=$(cd "$1" && pwd)
programs="goto-cc goto-instrument cbmc"

major=$(cbmc --version 2> /dev/null | cut -d . -f 1)
if [ "${major:-0}" -ge 6 ] && [ "$(command -v cbmc)" != "$folder/bin/cbmc" ]; then
    for program in $programs; do
        found=$(command -v "$program")
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$found" > "$folder/bin/$program"
        chmod +x "$folder/bin/$program"
    done
    exit
fi

. /etc/os-release
case $ID in
debian) release=trixie components=main ;;
ubuntu) release=resolute components="main universe" ;;
*) echo "Install CBMC 6 or later, and put it on the PATH." >&2 && exit 1 ;;
esac

mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: ${VERSION_CODENAME:-}" "Component: main" | head -n 1)
if [ -z "$mirror" ]; then
    echo "apt has no mirror for this system. Install CBMC 6 or later, and put it on the PATH." >&2
    exit 1
fi

apt=$folder/apt
rm -rf "$apt" "$folder/root"
mkdir -p "$apt/lists/partial" "$apt/no-parts"
echo "deb [signed-by=/usr/share/keyrings/$ID-archive-keyring.gpg] $mirror $release $components" \
    > "$apt/sources.list"
private_apt() {
    apt-get --quiet=2 -o Dir::Etc::SourceList="$apt/sources.list" \
        -o Dir::Etc::SourceParts="$apt/no-parts" -o Dir::State::Lists="$apt/lists" \
        -o Dir::State::Status=/dev/null -o Dir::Cache="$apt" -o Acquire::Languages=none "$@"
}
private_apt update
(cd "$apt" && private_apt download cbmc minisat libc6 libstdc++6 libgcc-s1 zlib1g)
for package in "$apt"/*.deb; do
    dpkg-deb --extract "$package" "$folder/root"
done
rm -rf "$apt"

loader=$(cd "$folder" && ls root/usr/lib/*-linux-gnu*/ld-linux*.so.*)
for program in $programs; do
    rm -f "$folder/bin/$program"
    cat > "$folder/bin/$program" << END
#!/bin/sh
folder=\${0%/*}/..
exec "\$folder/$loader" --library-path "\$folder/${loader%/*}:\$folder/root/usr/lib" \\
    "\$folder/root/usr/bin/$program" "\$@"
END
    chmod +x "$folder/bin/$program"
done
"$folder/bin/cbmc" --version
