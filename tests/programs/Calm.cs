// Ground truth: no wait for a lock, no exception and no collection. One Keepsake is alive at the end.
class Keepsake { }

static class Calm
{
    public static Keepsake Kept;

    static void Main() => Kept = new Keepsake();
}
