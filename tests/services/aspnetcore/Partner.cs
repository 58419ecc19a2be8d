using System.Net;
using System.Net.Sockets;

namespace Bookshop;

// A client of another company's service. That is played by a few lines on the loopback interface, which answer a request for
// /MILLISECONDS after that long.
public class Partner {
    readonly Lazy<HttpClient> client = new(() => new(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = Remote.Start() });

    public HttpClient Client => client.Value;

    static class Remote {
        public static Uri Start() {
            var listener = new TcpListener(IPAddress.Loopback, 0);
            listener.Start();
            Run(() => {
                while (listener.AcceptTcpClient() is TcpClient connection)
                    Run(() => Answer(connection.Client));
            });
            return new Uri($"http://{listener.LocalEndpoint}");
        }

        // Its threads stand for another machine's, so they are no part of the request that happens to start them.
        static void Run(ThreadStart work) => new Thread(work) { IsBackground = true }.UnsafeStart();

        static void Answer(Socket socket) {
            var request = new byte[4096];
            while (socket.Receive(request, SocketFlags.None, out _) is > 0 and int size) {
                int milliseconds = int.Parse(System.Text.Encoding.ASCII.GetString(request, 0, size).Split(' ')[1].TrimStart('/'));
                socket.Poll(milliseconds * 1000, SelectMode.SelectRead);
                socket.Send("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n1"u8, SocketFlags.None, out _);
            }
        }
    }
}
