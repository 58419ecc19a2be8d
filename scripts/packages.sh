# shellcheck shell=bash
# Sourced by the other scripts: the Debian packages that each job needs, and their installation.
# shellcheck disable=SC2034 # the lists are for those scripts

library_packages=(libzstd-dev zlib1g-dev libunwind-dev libglib2.0-dev libjson-glib-dev libdw-dev
    libmono-2.0-dev)
build_packages=(gcc make autoconf automake libtool pkg-config libc6-dev "${library_packages[@]}")
mono_packages=(mono-runtime mono-mcs)
test_packages=(jq bash-completion socat procps mono-utils libmono-profiler libmono-system-xml-linq4.0-cil)
slow_test_packages=(linux-perf llvm lld libmono-compilerservices-symbolwriter4.0-cil strace systemd libseccomp-dev locales e2fsprogs
    curl wrk)
lint_packages=(libseccomp-dev clang-format clang-tidy shellcheck mandoc
    gcc-s390x-linux-gnu libc6-dev-s390x-cross gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
debian_packages=(build-essential debhelper lintian git jq)

# Installs those of the packages that are missing. Without apt it can only list them.
install_packages() {
    if ! command -v apt-get > /dev/null || ! command -v dpkg-query > /dev/null; then
        echo "This needs your distribution's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${Status}\n' "$package" 2> /dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    if [ "$(id -u)" -ne 0 ]; then
        command -v sudo > /dev/null ||
            { echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2; return 1; }
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get -qq update >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install -y --no-install-recommends "${missing[@]}" > /dev/null
}

# install_node_modules FOLDER: those of its package-lock.json, unless they are there already.
install_node_modules() {
    command -v node > /dev/null || install_packages nodejs
    command -v npm > /dev/null || install_packages npm
    [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] ||
        (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
}

# install_viewers FOLDER: Chromium, Firefox, Go for its pprof, and the code of DevTools and speedscope from that folder's package-lock.json.
install_viewers() {
    install_packages golang-go chromium firefox-esr
    install_node_modules "$1"
}

# conda_install PREFIX PACKAGE: from conda-forge, for what Debian lacks. Fails without micromamba.
conda_install() {
    [ -d "$1/conda-meta" ] && return
    command -v micromamba > /dev/null && micromamba create -q -y -p "$1" -c conda-forge "$2" > /dev/null
}

# install_dotnet PREFIX: the .NET SDK. The tests that need it say so if they have none.
install_dotnet() {
    conda_install "$1" dotnet-sdk=10 || echo "Cannot install the .NET SDK from conda-forge; that needs micromamba" >&2
}

# install_older_dotnets FOLDER VERSION...: those runtimes, which it names to the tests in OLDER_DOTNETS.
install_older_dotnets() {
    local version
    export OLDER_DOTNETS=
    for version in "${@:2}"; do
        if conda_install "$1/dotnet-$version" "dotnet-runtime=$version"; then
            OLDER_DOTNETS+=" $1/dotnet-$version/lib/dotnet/dotnet"
        else
            echo "Cannot install .NET $version from conda-forge; that needs micromamba" >&2
        fi
    done
}

# run_dotnet_sdk FOLDER ARGUMENT...: the SDK in FOLDER/build/dotnet, or else the one on the PATH.
run_dotnet_sdk() {
    local sdk=$1/build/dotnet/lib/dotnet/dotnet
    [ -x "$sdk" ] || sdk=$(command -v dotnet) || return 1
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "$sdk" "${@:2}"
}

# download_dotnet_pack FOLDER NAME TARGET: moves that NuGet pack to TARGET. Its version is that of the runtime which the SDK in
# FOLDER/build/dotnet comes with.
download_dotnet_pack() {
    local download=$3.download
    rm -rf "$3" "$download"
    mkdir -p "$download"
    cat > "$download/pack.csproj" << END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net\$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <PackageDownload Include="$2" Version="[\$(BundledNETCoreAppPackageVersion)]" />
  </ItemGroup>
</Project>
END
    run_dotnet_sdk "$1" restore --verbosity quiet --disable-build-servers --packages "$download" "$download/pack.csproj" >&2 &&
        mv "$download/${2,,}"/* "$3" && rm -r "$download"
}

# install_dotnet_tool FOLDER NAME VERSION: that tool from NuGet, as FOLDER/build/NAME/NAME.
install_dotnet_tool() {
    [ -x "$1/build/$2/$2" ] || run_dotnet_sdk "$1" tool install "$2" --version "$3" --tool-path "$1/build/$2" > /dev/null
}

# install_dotnet_programs FOLDER: ASP.NET Core 10 and 8, PowerShell, the ILSpy decompiler and the compiler of ReadyToRun images, in
# FOLDER/build. It names each to the tests, which say so if one is missing.
install_dotnet_programs() {
    export ASPNETCORE_DOTNET=$1/build/aspnetcore/lib/dotnet/dotnet POWERSHELL=$1/build/powershell/bin/pwsh
    export CROSSGEN2=$1/build/crossgen2/tools/crossgen2 ILSPYCMD=$1/build/ilspycmd/ilspycmd
    export OLDER_ASPNETCORE_DOTNET=$1/build/aspnetcore-8/lib/dotnet/dotnet
    conda_install "$1/build/aspnetcore" dotnet-aspnetcore=10 && conda_install "$1/build/aspnetcore-8" dotnet-aspnetcore=8 &&
        conda_install "$1/build/powershell" powershell ||
        echo "Cannot install ASP.NET Core and PowerShell from conda-forge; that needs micromamba" >&2
    [ -x "$CROSSGEN2" ] ||
        { download_dotnet_pack "$1" Microsoft.NETCore.App.Crossgen2.linux-x64 "$1/build/crossgen2" && chmod +x "$CROSSGEN2"; } ||
        echo "Cannot install crossgen2; that needs the .NET SDK and NuGet" >&2
    # Version 11.2 is compiled ahead of time, and loads no profiler.
    install_dotnet_tool "$1" ilspycmd 11.0.0.9375 || echo "Cannot install ilspycmd; that needs the .NET SDK and NuGet" >&2
}

# install_arm64_dotnet FOLDER PREFIX COMPILER...: .NET for aarch64, from its NuGet pack. COMPILER builds PREFIX/dotnet, which the
# pack lacks.
install_arm64_dotnet() {
    local prefix=$2 pack=$2/pack framework
    [ ! -x "$prefix/dotnet" ] || return 0
    rm -rf "$prefix"
    download_dotnet_pack "$1" Microsoft.NETCore.App.Runtime.linux-arm64 "$pack" || return 1
    framework=shared/Microsoft.NETCore.App/$(sed -n 's|.*<version>\(.*\)</version>.*|\1|p' "$pack"/*.nuspec)
    mkdir -p "$prefix/$framework" &&
        mv "$pack"/runtimes/linux-arm64/{native,lib/*}/* "$prefix/$framework" &&
        rm -r "$pack" &&
        "${@:3}" -o "$prefix/dotnet" "$1/tests/helpers/dotnet_host.c" -L"$prefix/$framework" -lhostfxr \
            -Wl,-rpath,"\$ORIGIN/$framework" -Wl,--allow-shlib-undefined
}
