//! Files of other tools that people will try, and what to do with them.

use crate::formats::support::head::contains;
use crate::formats::support::json::is_object;

/// These files are told by their first bytes, before any format is tried.
pub fn advice(head: &[u8]) -> Option<&'static str> {
    let starts = |mark: &[u8]| head.starts_with(mark);
    let is_firefox = || {
        contains(head, "\"preprocessedProfileVersion\"")
            || (contains(head, "\"meta\"") && contains(head, "\"stackwalk\""))
    };
    Some(match head {
        _ if starts(b"PERFILE2") || starts(b"2ELIFREP") => {
            "this is perf's binary data. Convert it on the machine that recorded it: perf script -i perf.data > perf.txt"
        }
        [3, b'B', 0 | 1, 0, 0, 0, 0, 0, 0, 0, ..] => {
            "this is only a part of an OTF2 archive. Open the whole folder, with its .otf2 file."
        }
        _ if contains(head, "<HPCToolkitStructure") || starts(b"HPCRUN-trace") => {
            "this is only a part of HPCToolkit's measurements. Open the whole folder, with its .hpcrun files."
        }
        _ if starts(b"CUBEX.")
            || starts(b"ZCUBEX.")
            || (starts(b"<?xml") && contains(head, "<cube version=\"4")) =>
        {
            "this is only a part of a Cube file. Open the .cubex itself, without unpacking it."
        }
        _ if starts(b"<?xml") && contains(head, "<cube version=") => {
            "this is a file of Cube 3. Convert it to a .cubex: cube3to4 FILE.cube"
        }
        _ if is_object(head) && is_firefox() && !contains(head, "\"traceEvents\"") => {
            "this is a profile of samply or the Firefox Profiler, which Callscope doesn't read. On Linux, record with perf record -g, and open the text of perf script."
        }
        _ if starts(b"NVIDIA Tegra Profiler Report") => {
            "this is a report of Nsight Systems, which Callscope doesn't read. Record with HPCToolkit or the PyTorch profiler to see GPU work here."
        }
        _ if starts(b"NVR\0") => {
            "this is a report of Nsight Compute, which has no calling contexts. Record with HPCToolkit to see a kernel's lines here."
        }
        _ if starts(b"gmon\x01\0\0\0") || starts(b"gmon\0\0\0\x01") || starts(b"Flat profile:") => {
            "this is a profile of gprof, which Callscope doesn't read. For a call graph with counts, record with valgrind --tool=callgrind."
        }
        _ if starts(b"FLR\0") => {
            "this is a recording of Java's Flight Recorder. Convert it with async-profiler: jfrconv -o collapsed FILE.jfr out.folded"
        }
        _ if is_of_gperftools(head) => {
            "this is a profile in the old format of gperftools. Convert it: pprof -proto PROGRAM FILE > out.pb.gz"
        }
        _ => return None,
    })
}

/// A CPU profile starts with the words 0, 3 and 0, of 4 or 8 bytes.
fn is_of_gperftools(head: &[u8]) -> bool {
    let has_words = |size: usize| {
        let words = head
            .chunks_exact(size)
            .take(3)
            .map(|word| (word[0], word[1..].iter().all(|&byte| byte == 0)));
        words.eq([(0, true), (3, true), (0, true)])
    };
    has_words(8) || has_words(4) || head.starts_with(b"heap profile:")
}

/// These files have no mark of their own, and are told by their names once no format has fitted.
pub fn advice_by_name(name: &str) -> Option<&'static str> {
    Some(match name.rsplit('.').next()? {
        "pftrace" | "perfetto-trace" | "perfetto" | "proto" => {
            "this is a trace of Perfetto. Convert it: traceconv json FILE out.json"
        }
        "nsys-rep" | "qdrep" | "qdstrm" => return advice(b"NVIDIA Tegra Profiler Report"),
        "ncu-rep" => return advice(b"NVR\0"),
        "vtune" | "amplxe" => {
            "this is a result of VTune. Write its top-down report as CSV, and convert that with FlameGraph's stackcollapse-vtune.pl."
        }
        _ => return None,
    })
}
