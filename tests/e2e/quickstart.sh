#!/usr/bin/env bash
# scripts/quickstart, with the command under test in place of one that it builds.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_mono
[ -z "$EMULATOR" ] || skip_all "the script is for the build machine"
export LOGPROF=logprof
quickstart=$SOURCE_DIR/scripts/quickstart

# first_row TITLE: the name in the first row of that table.
first_row() {
    grep -A 2 -x "$1" <<< "$out" | sed -nE '3s/.*  //p'
}

label=example
mcs -debug -out:WordCount.exe "$SOURCE_DIR/examples/WordCount.cs" >&2
run "$quickstart" WordCount.exe
exits_showing "a Mono program" 0 "^301 distinct words"
like "CPU time leads with the program's code" "$(first_row 'CPU time (sampled)')" '^WordCount:'
like "allocations lead with the loop that joins strings" "$(first_row Allocations)" '^WordCount:MakeLine \('
is "the recorder's functions are not shown" "$(grep -E 'liblogprof|record_alloc' <<< "$out")" ""
succeeds "the page is written" test -s WordCount.logprof.html

label=
run "$quickstart" missing.dll
refused "a missing file" 2 "missing.dll is not a file"
echo 'class Program { }' > Program.cs
run "$quickstart" Program.cs
refused "a source file" 2 "Program.cs is neither an assembly nor executable"
cp WordCount.exe Library.dll
run "$quickstart" Library.dll
refused "a library" 2 "Library.dll has no Library.runtimeconfig.json beside it"

if ! has_dotnet; then
    skip ".NET programs" "the .NET SDK is not installed"
    done_testing
    exit
fi

mkdir "my app"
cat > "my app/My.App.csproj" << 'END'
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
</Project>
END
cat > "my app/Program.cs" << 'END'
var pages = new byte[100][];
for (int page = 0; page < pages.Length; page++)
    pages[page] = new byte[100000];
System.Console.WriteLine(string.Join("|", args));
END
succeeds "the SDK builds a program" dotnet build "my app" --output "my app/out" --disable-build-servers

# profiles_dotnet_program: for the last run.
profiles_dotnet_program() {
    exits_showing "the program gets its arguments" 0 '^one\|two words'$'\n'
    like "allocations lead with the top-level statements" "$(first_row Allocations)" '^Program:Main \(.*Program\.cs:'
    succeeds "the log and the page are named after the program" rm My.App.logprof My.App.logprof.html
}

label=dll
run "$quickstart" "my app/out/My.App.dll" one "two words"
profiles_dotnet_program

label="executable, with dotnet only on the PATH"
cd "my app/out" || exit 99
run env -u DOTNET_ROOT "$quickstart" My.App one "two words"
profiles_dotnet_program

done_testing
