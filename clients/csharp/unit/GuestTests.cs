using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using static Tenure.Tests.Check;

namespace Tenure.Tests
{
    /// <summary>A secret is the only way to its guest.</summary>
    internal static class GuestTests
    {
        public static void AnotherClustersGuestIsKept() => WithPath(path =>
        {
            var store = new GuestFile(path);
            Equal(store.Load(), null);
            store.Save("live");
            Rig rig = Opened(store);
            rig.Refuse("auth.guest", "{'code': 'unauthenticated', 'reason': 'unknown_guest'}");
            That(!rig.Answer("auth.guest", "{'token': 't', 'secret': 'staging'}").Has("secret"));
            Equal(store.Load(), "staging\nlive");
            Equal(Directory.GetFiles(Path.GetDirectoryName(path)).Length, 1);
        });

        public static void TwoNewClientsOfOneStoreAreOneGuest()
        {
            var store = new GuestMemory();
            Rig first = Opened(store), second = Opened(store);
            first.Answer("auth.guest", "{'token': 'a', 'secret': 'first'}");
            second.Answer("auth.guest", "{'token': 'b', 'secret': 'second'}");
            Equal(second.Answer("auth.guest", "{'token': 'c'}")["secret"], "first");
            Equal(second.Asked("hello").Single()["token"], "c");
            Equal(store.Load(), "first");
        }

        public static void ASecretThatWasNotSavedIsWithTheNextToken()
        {
            var store = new FullStore();
            Rig rig = Opened(store);
            rig.Answer("auth.guest", "{'token': 'a', 'secret': 'only'}");
            That(rig.Errors.Single().InnerException is IOException);
            store.IsFull = false;
            rig.Refuse("hello", "{'code': 'token_expired'}");
            rig.Pass(1000, answersPings: false);
            rig.Open();
            rig.Answer("auth.guest", "{'token': 'b'}");
            Equal(store.Load(), "only");
        }

        public static void AFileThatCannotBeReadMakesNoGuest() => WithPath(path =>
        {
            Directory.CreateDirectory(path);
            Rig rig = Opened(new GuestFile(path));
            Equal(rig.Client.Status.State, ConnectionState.Closed);
            Equal(rig.Asked("auth.guest").Length, 0);
        });

        public static void ASaveThatFailsLeavesNoCopy() => WithPath(path =>
        {
            Directory.CreateDirectory(path);
            Throws<IOException>(() => new GuestFile(path).Save("secret"));
            Equal(Directory.GetFiles(Path.GetDirectoryName(path)).Length, 0);
        });

        public static void OnlyItsOwnerMayReadTheFile() => WithPath(path =>
        {
            foreach (string secrets in new[] { "made", "replaced" })
            {
                new GuestFile(path).Save(secrets);
                var words = new ProcessStartInfo("stat", $"-c %a \"{path}\"")
                {
                    UseShellExecute = false,
                    RedirectStandardOutput = true,
                };
                using (Process stat = Process.Start(words)) Equal(stat.StandardOutput.ReadToEnd(), "600\n");
            }
        });

        private static Rig Opened(IGuestStore store)
        {
            var rig = new Rig(options => options.Guest = store);
            rig.Open();
            return rig;
        }

        /// <summary>The path is in a folder that is not there yet.</summary>
        private static void WithPath(Action<string> test)
        {
            string folder = Path.Combine(Path.GetTempPath(), $"tenure-test-{Guid.NewGuid():N}");
            try
            {
                test(Path.Combine(folder, "guest"));
            }
            finally
            {
                if (Directory.Exists(folder)) Directory.Delete(folder, true);
            }
        }

        private sealed class FullStore : IGuestStore
        {
            private string saved;

            public bool IsFull { get; set; } = true;

            public string Load() => saved;

            public void Save(string secrets) => saved = IsFull ? throw new IOException("the disk is full") : secrets;
        }
    }
}
