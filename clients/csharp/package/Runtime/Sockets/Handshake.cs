using System;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tenure
{
    /// <summary>
    /// Opens a WebSocket with Nagle's algorithm off. <see cref="ClientWebSocket"/> has no option for that, and on Mono
    /// leaves it on, which holds each input back until the one before has been acknowledged.
    /// </summary>
    public static class Handshake
    {
        private const int MostHeadBytes = 16 << 10;

        /// <summary>How long an address is waited for while the host has others.</summary>
        private const int AddressPatience = 1500;

        /// <param name="url">As <see cref="ClientOptions.OpenSocket"/> gets it.</param>
        /// <param name="checkCertificate">Null for the system's own check.</param>
        /// <param name="cancellation">Gives up the connecting.</param>
        public static async Task<WebSocket> ConnectAsync(
            Uri url, RemoteCertificateValidationCallback checkCertificate, CancellationToken cancellation)
        {
            Socket socket = await DialAsync(url, cancellation).ConfigureAwait(false);
            try
            {
                using (cancellation.Register(socket.Dispose))
                {
                    Stream stream = new NetworkStream(socket, true);
                    if (url.Scheme == "wss")
                    {
                        var secure = new SslStream(stream, false, checkCertificate);
                        await secure.AuthenticateAsClientAsync(url.IdnHost).ConfigureAwait(false);
                        stream = secure;
                    }
                    await UpgradeAsync(stream, url, cancellation).ConfigureAwait(false);
                    return WebSocket.CreateFromStream(stream, false, null, Timeout.InfiniteTimeSpan);
                }
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        /// <summary>IPv6 and IPv4 take turns, so that a network on which one is broken soon gets to the other.</summary>
        internal static IPAddress[] InTurns(IPAddress[] addresses) => addresses
            .OrderBy(address => addresses
                .TakeWhile(each => !each.Equals(address))
                .Count(each => each.AddressFamily == address.AddressFamily))
            .ToArray();

        private static async Task<Socket> DialAsync(Uri url, CancellationToken cancellation)
        {
            IPAddress[] addresses = InTurns(await Dns.GetHostAddressesAsync(url.IdnHost).ConfigureAwait(false));
            for (int i = 0; i < addresses.Length; i++)
            {
                bool isLast = i == addresses.Length - 1;
                using (var attempt = CancellationTokenSource.CreateLinkedTokenSource(cancellation))
                {
                    if (!isLast) attempt.CancelAfter(AddressPatience);
                    try
                    {
                        return await DialAsync(addresses[i], url.Port, attempt.Token).ConfigureAwait(false);
                    }
                    catch (Exception) when (!isLast)
                    {
                        cancellation.ThrowIfCancellationRequested();
                    }
                }
            }
            throw new IOException($"{url.Host} has no address");
        }

        private static async Task<Socket> DialAsync(IPAddress address, int port, CancellationToken cancellation)
        {
            var socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
            try
            {
                socket.NoDelay = true;
                using (cancellation.Register(socket.Dispose))
                    await socket.ConnectAsync(address, port).ConfigureAwait(false);
                cancellation.ThrowIfCancellationRequested();
                return socket;
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }

        private static async Task UpgradeAsync(Stream stream, Uri url, CancellationToken cancellation)
        {
            string key = Convert.ToBase64String(Guid.NewGuid().ToByteArray());
            string host = url.HostNameType == UriHostNameType.IPv6 ? url.Host : url.IdnHost;
            string port = url.IsDefaultPort ? "" : $":{url.Port}";
            byte[] request = Encoding.ASCII.GetBytes(
                $"GET {url.PathAndQuery} HTTP/1.1\r\nHost: {host}{port}\r\n" +
                "Upgrade: websocket\r\nConnection: Upgrade\r\n" +
                $"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n");
            await stream.WriteAsync(new ReadOnlyMemory<byte>(request), cancellation).ConfigureAwait(false);
            string[] lines = (await ReadHeadAsync(stream, cancellation).ConfigureAwait(false)).Split('\n');
            if (!lines[0].StartsWith("HTTP/1.1 101", StringComparison.Ordinal))
                throw new IOException($"the upgrade got \"{lines[0].Trim()}\"");
            const string Accept = "Sec-WebSocket-Accept:";
            string line = lines.FirstOrDefault(each => each.StartsWith(Accept, StringComparison.OrdinalIgnoreCase));
            if (line?.Substring(Accept.Length).Trim() != AcceptOf(key))
                throw new IOException("the upgrade's answer is not for this request");
        }

        // Byte by byte, as a frame may follow it at once.
        private static async Task<string> ReadHeadAsync(Stream stream, CancellationToken cancellation)
        {
            var head = new byte[MostHeadBytes];
            for (int length = 1; length <= head.Length; length++)
            {
                if (
                    await stream.ReadAsync(
                        new Memory<byte>(head, length - 1, 1), cancellation).ConfigureAwait(false) == 0) break;
                if (length >= 4 && head[length - 1] == '\n' && head[length - 3] == '\n')
                    return Encoding.ASCII.GetString(head, 0, length);
            }
            throw new IOException("the upgrade got no whole answer");
        }

        [SuppressMessage("Security", "CA5350", Justification = "RFC 6455 names SHA-1, and it guards nothing.")]
        private static string AcceptOf(string key)
        {
            using (var sha = SHA1.Create())
                return Convert.ToBase64String(
                    sha.ComputeHash(Encoding.ASCII.GetBytes(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")));
        }
    }
}
