using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;

namespace Bookshop {
    // Answers requests for /ENDPOINT/NUMBER on the thread pool.
    class Server {
        readonly Dictionary<string, Func<int, Task<object>>> handlers = new Dictionary<string, Func<int, Task<object>>>();
        HttpListener listener;

        // It is null unless logprof records requests.
        static readonly Func<string, IDisposable> beginOperation =
            AppDomain.CurrentDomain.GetData("logprof.BeginOperation") as Func<string, IDisposable>;

        public void Map(string endpoint, Func<int, object> handler) => MapAsync(endpoint, number => Task.FromResult(handler(number)));

        public void MapAsync(string endpoint, Func<int, Task<object>> handler) => handlers.Add(endpoint, handler);

        // Returns the address. HttpListener cannot choose a port itself, and another process may take the one that was free.
        public string Listen() {
            for (int attempt = 1;; attempt++) {
                string address = "http://127.0.0.1:" + FindFreePort();
                listener = new HttpListener { Prefixes = { address + "/" } };
                try {
                    listener.Start();
                    return address;
                } catch (SocketException) when (attempt < 10) {
                }
            }
        }

        static int FindFreePort() {
            using (var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp)) {
                socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
                return ((IPEndPoint)socket.LocalEndPoint).Port;
            }
        }

        public void ServeUntilQuit() {
            while (true) {
                HttpListenerContext context = listener.GetContext();
                if (context.Request.RawUrl == "/quit") {
                    context.Response.Close();
                    return;
                }
                Task.Run(() => AnswerAsync(context));
            }
        }

        async Task AnswerAsync(HttpListenerContext context) {
            object answer;
            try {
                string[] path = context.Request.RawUrl.Split('/');
                Func<int, Task<object>> handler = handlers[path[1]];
                using (beginOperation?.Invoke("GET /" + path[1] + "/{number}"))
                    answer = await handler(int.Parse(path[2]));
            } catch (Exception error) {
                context.Response.StatusCode = 500;
                answer = error;
            }
            context.Response.Close(Encoding.UTF8.GetBytes(answer.ToString()), willBlock: true);
        }
    }
}
