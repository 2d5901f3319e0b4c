var text = "The quick brown fox, naïve Größe ΑΒΓ €5 \ud83d\ude00; 2024-02-29 and a@b.example";
print(text.length, text.toUpperCase(), text.toLowerCase(), text.split(/\W+/).join("|"));
print(text.indexOf("fox"), text.lastIndexOf("a"), text.substr(-9, 3), text.codePointAt(40));
print(encodeURIComponent(text), decodeURIComponent(encodeURIComponent(text)) === text, escape(text));
print(text.replace(/(\d+)-(\d+)-(\d+)/, "$3/$2/$1").replace(/[aeiou]/gi, function (vowel, at) { return at; }));
print(/^(a+)+?b(?=c)|(x{2,3})\2/m.exec("q\nxxxxxx"), text.match(/\b\w{3}\b/g), /[^\s\S]/.test(text));
print("ab".repeat(5), "  pad\t\n".trim(), "b".localeCompare("a"), text.startsWith("The"));
var data = { list: [1, -2.5e-9, null, true, [[], {}]], "k\"ey": text, when: new Date(0) };
print(JSON.stringify(data, null, 2));
print(JSON.stringify(JSON.parse(JSON.stringify(data), function (key, value) {
  return typeof value === "number" ? value * 2 : value;
})));
print(Duktape.enc("jx", data), Duktape.enc("base64", text), Duktape.enc("hex", CBOR.encode(data)));
print(JSON.stringify(CBOR.decode(CBOR.encode([0.5, 65536, -1e10, 1 / 3, "é"]))));
var bytes = new TextEncoder().encode(text), view = new DataView(bytes.buffer);
print(new TextDecoder().decode(bytes.subarray(4, 9)), view.getFloat64(3), view.getInt16(27, true));
[Int8Array, Uint8ClampedArray, Uint16Array, Int32Array, Float32Array, Float64Array].forEach(function (Kind) {
  print(Array.prototype.join.call(new Kind([-1.5, 2.5, 300, 70000.7, 1e10, NaN])));
});
