// An ASP.NET Core service as its template sets it up, with one endpoint that returns a little JSON. It prints its address.
using System;
using System.Linq;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateBuilder();
builder.Logging.AddFilter(level => level >= LogLevel.Warning);
var app = builder.Build();
app.MapGet("/orders/{id}", (int id) => new Order(id, "Customer " + id, [new("A book", 2, 12.5m), new("A pen", 1, 3m)]));
app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();
Console.WriteLine(app.Urls.First());
await app.WaitForShutdownAsync();

record Line(string Item, int Count, decimal Price);

record Order(int Id, string Customer, Line[] Lines);
