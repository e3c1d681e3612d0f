using System;
using System.Collections.Generic;
using System.Linq;

namespace Tenure
{
    /// <summary>
    /// Gets a guest's tokens: by a secret that the device has, or by making a guest. The store has several secrets, a
    /// line each, so that a visit to a cluster which does not know the player's does not cost them their account.
    /// </summary>
    internal sealed class Guest
    {
        private const int MostSecrets = 8;

        private readonly IGuestStore store;

        /// <summary>The stored secrets that this cluster has turned down.</summary>
        private readonly HashSet<string> unknown = new HashSet<string>();

        /// <summary>Once it has worked. A client stays one user, whatever becomes of the store.</summary>
        private string secret;
        private bool isStored;

        public Guest(IGuestStore store) { this.store = store; }

        public void Prove(Link link, Action<TenureException> report, Action<Outcome> done) =>
            Prove(link, Value.Missing, report, done);

        /// <summary>
        /// A guest that has just been <c>made</c> is used only if no other client has stored one meanwhile, or the
        /// player would have two and keep one.
        /// </summary>
        private void Prove(Link link, Value made, Action<TenureException> report, Action<Outcome> done)
        {
            string tried;
            try
            {
                tried = secret ?? Load().FirstOrDefault(each => !unknown.Contains(each));
            }
            catch (Exception cause)
            {
                // A new guest would take the place of the one that cannot be read.
                done(
                    Outcome.Failure(
                        TenureException.Of(cause, ErrorCodes.Unauthenticated, "cannot load the guest's secret")));
                return;
            }
            if (tried == null && made.Exists)
            {
                Keep(made["secret"].Text, report);
                done(new Outcome(made));
                return;
            }
            link.Ask("auth.guest", new Fields { { "secret", Value.Optional(tried) } }, proof =>
            {
                // A ban's reason is any text, and a banned guest must not become a new one.
                bool isUnknown = proof.Error?.Code == ErrorCodes.Unauthenticated
                    && proof.Error.Reason == "unknown_guest";
                if (isUnknown && secret == null && tried != null)
                {
                    unknown.Add(tried);
                    Prove(link, made, report, done);
                }
                else if (proof.Error == null && tried == null)
                {
                    Prove(link, proof.Result, report, done);
                }
                else
                {
                    if (proof.Error == null) Keep(tried, report);
                    done(proof);
                }
            });
        }

        private string[] Load() => (store.Load() ?? "").Split((char[])null, StringSplitOptions.RemoveEmptyEntries);

        /// <summary>If the store fails, it is tried again with the next token.</summary>
        private void Keep(string working, Action<TenureException> report)
        {
            secret = working;
            if (isStored) return;
            try
            {
                string[] stored = Load();
                if (stored.FirstOrDefault() != secret)
                    store.Save(string.Join("\n", new[] { secret }.Union(stored).Take(MostSecrets)));
                isStored = true;
            }
            catch (Exception cause)
            {
                report(TenureException.Of(cause, ErrorCodes.Internal, "cannot store the guest's secret"));
            }
        }
    }
}
