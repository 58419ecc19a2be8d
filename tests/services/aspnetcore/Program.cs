// The bookshop on ASP.NET Core; see ../README.md. It keeps its database in the current folder.
using Bookshop;
using Microsoft.EntityFrameworkCore;

// The pool starts as on a machine with eight cores, so that as many requests can meet at a lock on any machine.
ThreadPool.SetMinThreads(8, 8);

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.Configure<HostOptions>(options => options.ShutdownTimeout = TimeSpan.FromMilliseconds(300)); // for deadlocked requests
builder.Services.AddDbContextPool<ShopContext>(options => options.UseSqlite("Data Source=bookshop.db"));
builder.Services.AddScoped<OrderHistory>();
builder.Services.AddSingleton<Catalog>().AddSingleton<Invoices>().AddSingleton<Stock>().AddSingleton<Coupons>();
builder.Services.AddSingleton<Sales>().AddSingleton<Shipping>().AddSingleton<Prices>().AddSingleton<Suggestions>();
builder.Services.AddSingleton<Accounts>().AddSingleton<Partner>().AddSingleton<Reviews>().AddSingleton<Basket>();

var app = builder.Build();
app.MapGet("/books/{id}", async (int id, ShopContext shop) =>
    await shop.Books.FindAsync(id % Catalog.Size + 1) is Book book ? Results.Ok(book) : Results.NotFound());
app.MapGet("/search/{query}", (int query, Catalog catalog) => catalog.Search(query));
app.MapGet("/invoices/{customer}", async (int customer, Invoices invoices, HttpResponse response) =>
    await response.WriteAsync(invoices.Render(customer)));
app.MapGet("/reserve/{book}", (int book, Stock stock) => stock.Reserve(book));
app.MapGet("/coupons/{customer}", async (int customer, Coupons coupons) => Results.Ok(await coupons.BestDiscountAsync(customer)));
app.MapGet("/sales/{day}", (int day, Sales sales) => sales.Total(day));
app.MapGet("/orders/{customer}", async (int customer, OrderHistory history) =>
    Results.Ok(await history.SummarizeAsync(customer % ShopContext.Customers)));
app.MapGet("/shipping/{parcel}", async (int parcel, Shipping shipping) => Results.Ok(await shipping.QuoteAsync(parcel)));
app.MapGet("/prices/{book}", (int book, Prices prices) => prices.InEuros(book));
app.MapGet("/suggestions/{visit}", (int visit, Suggestions suggestions) => suggestions.Best(visit));
app.MapGet("/reviews/{book}", (int book, Reviews reviews) => reviews.LatestAsync(book));
app.MapGet("/basket/{customer}", (int customer, Basket basket) => basket.CountAvailableAsync(customer));
app.MapGet("/audit/{book}", (int book, Stock stock) => stock.Audit(book));
app.MapGet("/stock/{book}", (int book, Stock stock) => stock.CountReserved(book));
app.MapGet("/transfer/{customer}", (int customer, Accounts accounts) => accounts.Transfer(customer));
app.MapGet("/quit", (IHostApplicationLifetime lifetime) => lifetime.StopApplication());

await PrepareDatabaseAsync();
app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();
Console.WriteLine(app.Urls.First());
await app.WaitForShutdownAsync();

async Task PrepareDatabaseAsync() {
    await using var scope = app.Services.CreateAsyncScope();
    await scope.ServiceProvider.GetRequiredService<ShopContext>().SeedAsync(app.Services.GetRequiredService<Catalog>());
}
