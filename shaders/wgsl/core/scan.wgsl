// A prefix sum over one workgroup. Allocating from it, rather than from an atomic counter, gives
// the same order and the same losses on every run.

#import core/dispatch

struct Scan {
    before: u32,
    total: u32,
}

var<workgroup> scan_values: array<u32, LANES>;
// Of each eight lanes.
var<workgroup> scan_totals: array<u32, 8>;

// Every lane must call this, from uniform control flow.
fn scan_workgroup(value: u32, lane: u32) -> Scan {
    scan_values[lane] = value;
    workgroupBarrier();
    var scan = Scan();
    for (var other = 0u; other < 7u; other++) {
        scan.before += select(0u, scan_values[(lane & ~7u) + other], other < (lane & 7u));
    }
    if (lane & 7u) == 7u {
        scan_totals[lane / 8u] = scan.before + value;
    }
    workgroupBarrier();
    for (var eight = 0u; eight < 8u; eight++) {
        let term = scan_totals[eight];
        scan.before += select(0u, term, eight < lane / 8u);
        scan.total += term;
    }
    return scan;
}
