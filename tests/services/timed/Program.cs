// A service that knows the truth about its own requests; see ../README.md. With the argument `telemetry` it uses OpenTelemetry.
using System.Diagnostics;
using Timed;

ThreadPool.SetMinThreads(8, 8);
using IDisposable telemetry = args.Contains("telemetry") ? Tracing.StartOpenTelemetry() : null;

var builder = WebApplication.CreateBuilder();
builder.Logging.ClearProviders();
builder.Services.AddControllers();
var app = builder.Build();
app.Use(async (context, next) => {
    long start = Stopwatch.GetTimestamp();
    try {
        await next(context);
    } finally {
        Ledger.Add(context, "total_ns", start);
    }
});
app.UseStatusCodePagesWithReExecute("/problem");
app.Map("/problem", (HttpContext context) => context.SetEndpoint(null)); // so that the ledger has no route for it
app.MapGet("/json", () => new { Message = "Hello" });
app.MapPost("/json", () => Results.StatusCode(201));
app.MapGet("/fails", string () => throw new TimeZoneNotFoundException());
app.Map("/mixed/{id}", Work.MixedAsync); // a POST warms these up
app.Map("/collect", Work.Collect);
app.Map("/fill", Work.Fill);
app.MapGet("/apples/{count}", Work.AllocateAsync<Apple>);
app.MapGet("/pears/{count}", Work.AllocateAsync<Pear>);
app.Map("/checkout", Work.CheckoutAsync);
app.MapGet("/traced", () => Tracing.CallAsync(app.Urls.First()));
app.MapGet("/consume", () => Tracing.ConsumeAsync(app.Urls.First()));
app.MapGet("/habits", ActivityHabits.TryAll);
app.MapGet("/forgets", Tracing.ForgetToStop);
app.MapGet("/echo", (HttpRequest request) => Tracing.Describe(request.Headers.TraceParent));
app.MapControllerRoute("pages", "pages/{controller}/{action=Index}/{id?}");
app.MapGet("/quit", app.Lifetime.StopApplication);

app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();
Console.WriteLine(app.Urls.First());
await app.WaitForShutdownAsync();
Ledger.Save("ledger.json");
