// Start-up and exit alone.
static class Hello {
	static void Main () => System.Console.WriteLine ("hello");
}
