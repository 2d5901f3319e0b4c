function attempt(source) {
  try {
    print(source, "=>", eval(source));
  } catch (error) {
    print(source, "throws", error.name, error.message);
  } finally {
    attempt.count = (attempt.count | 0) + 1;
  }
}
["null.x", "undefined()", "1 +* 2", "new Array(-1)", "JSON.parse('{')", "new RegExp('(')", "missing",
 "(function f() { return 1 + f(); })()", "'use strict'; Object.freeze({a: 1}).a = 2",
 "a: for (var i = 0; ; i++) for (;;) { if (i > 4) break a; continue a; } i",
 "switch (3) { case 1: 'one'; default: 'other'; case 2: 'two'; }", "with ({q: 7}) q ** 2",
 "typeof Symbol('s')", "[] + {} + [1, [2]] + (null == undefined)"].forEach(attempt);
print(attempt.count);

function Shape(name) { this.name = name; }
Object.defineProperty(Shape.prototype, "shout", { get: function () { return this.name + "!"; } });
var watched = new Proxy(new Shape("ring"), { get: function (target, key) { return key + target[key]; } });
print(watched.shout, new Shape("box") instanceof Shape, Reflect.ownKeys(Shape.prototype));

var seed = 1, numbers = [], table = {};
for (var i = 0; i < 3000; i++) numbers.push(seed = seed * 48271 % 2147483647);
numbers.sort(function (a, b) { return a - b; }).forEach(function (n, at) { table["k" + n % 701] = at; });
for (var key in table) if (table[key] % 3) delete table[key];
print(numbers.splice(5, 3), numbers.reverse()[0], Object.keys(table).length,
      numbers.reduce(function (a, b) { return a ^ b; }));

var counter = new Duktape.Thread(function (step) {
  for (var total = 0; ; total += step) step = Duktape.Thread.yield(total);
});
for (i = 1; i < 5; i++) print(Duktape.Thread.resume(counter, i));

(function () {
  var cycle = { name: "cycle" };
  cycle.self = cycle;
  Duktape.fin(cycle, function (object) { print("finalised", object.name); });
})();
Duktape.gc();
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
print(fibonacci.bind(null, 20)(), new Function("a", "b", "return a + b + arguments.length").apply(0, [1, 2, 3]));
