using System;
using System.Threading.Tasks;

namespace Bookshop {
    public class UnknownCouponException : Exception {
        public UnknownCouponException(int code) : base("There is no coupon " + code) { }
    }

    // Each request throws CodesTried - 1 exceptions, and each of those passes through two awaits.
    public class Coupons {
        public const int CodesTried = 20;

        public async Task<int> BestDiscountAsync(int customer) {
            int best = 0;
            for (int code = customer; code < customer + CodesTried; code++) {
                try {
                    best = Math.Max(best, await DiscountAsync(code));
                } catch (UnknownCouponException) {
                    // Most codes are not in use.
                }
            }
            return best;
        }

        async Task<int> DiscountAsync(int code) => Math.Min(await LookUpAsync(code), 30);

        async Task<int> LookUpAsync(int code) {
            await Task.Yield();
            if (code % CodesTried != 0)
                throw new UnknownCouponException(code); // problem: coupons
            return code % 50;
        }
    }
}
