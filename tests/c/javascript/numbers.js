var edges = [0, -0, 1, -1, 0.1, 2.5, -3.5, 255, 1e21, 1e-7, 5e-324, 1.7976931348623157e308,
             2147483647, -2147483648, 4294967296.5, 9007199254740993, Infinity, -Infinity, NaN];
edges.forEach(function (x) {
  print(x, 1 / x, x | 0, x >>> 3, ~x, x << 31, Math.round(x), Math.floor(x), Math.sqrt(x),
        Math.trunc(x), Math.clz32(x), Math.sign(x), x.toFixed(3), x.toExponential(5),
        x.toPrecision(12), x.toString(7), parseFloat(String(x)) === x);
  print(edges.map(function (y) {
    return [x + y, x * y, x / y, x % y, +(x < y), +(x >= y), +(x == y), Math.min(x, y), Math.imul(x, y)];
  }).join(" "));
});
print(Math.sin(1).toFixed(12), Math.pow(2, 0.5).toFixed(12), Math.atan2(-1, -3).toFixed(12));
print(parseInt("zz", 36), parseInt("0x1fffffffffffff"), Number("1e400"), Number(" 12.5e-1 "), +"x");
[0, 951782400000, -1, 8.64e15, -62198755200000].forEach(function (time) {
  var date = new Date(time);
  print(date.toISOString(), date.getUTCDay(), Date.parse(date.toISOString()));
});
print(Date.UTC(2024, 13, 35, 25, 61, 61, 1001));
var primes = [];
for (var n = 2; primes.length < 400; n++)
  if (primes.every(function (p) { return n % p; })) primes.push(n);
print(primes.slice(-5));
