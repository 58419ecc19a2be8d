/* The `dotnet` command, which the runtime packs lack. The host library does all of its work, and
 * finds the frameworks in the folder of this program. */
int hostfxr_main(int argc, char **argv);

int main(int argc, char **argv)
{
    return hostfxr_main(argc, argv);
}
