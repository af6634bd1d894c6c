package runtime

// A reader for the subset of DWARF 4 that LLVM emits for gocell. It finds the functions, including inlined
// ones, that cover an address. Section numbers refer to the DWARF 4 standard.

import "unsafe"

const (
	tagCompileUnit       = 0x11
	tagInlinedSubroutine = 0x1d
	tagSubprogram        = 0x2e

	attributeName           = 0x03
	attributeLowPC          = 0x11
	attributeHighPC         = 0x12
	attributeAbstractOrigin = 0x31
	attributeRanges         = 0x55
	attributeCallFile       = 0x58
	attributeCallLine       = 0x59
)

// A dwarfReader reads little-endian data.
type dwarfReader struct {
	data   []byte
	offset int
}

func (r *dwarfReader) readFixed(size int) (v uint64) {
	for i, b := range r.data[r.offset : r.offset+size] {
		v |= uint64(b) << (8 * i)
	}
	r.offset += size
	return v
}

// readULEB128 reads an unsigned LEB128 number (7.6): seven bits in each byte, lowest first.
func (r *dwarfReader) readULEB128() (v uint64) {
	for shift := uint(0); ; shift += 7 {
		b := r.data[r.offset]
		r.offset++
		v |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
}

func (r *dwarfReader) readSLEB128() int64 {
	start := r.offset
	v := r.readULEB128()
	unused := max(64-7*(r.offset-start), 0)
	return int64(v) << unused >> unused
}

// readString reads a NUL-terminated string.
func (r *dwarfReader) readString() string {
	start := r.offset
	for r.data[r.offset] != 0 {
		r.offset++
	}
	r.offset++
	return unsafe.String(&r.data[start], r.offset-1-start)
}

// readAttribute reads an attribute of the given form (7.5.4).
func (r *dwarfReader) readAttribute(form uint64) uint64 {
	switch form {
	case 0x19: // flag_present
		return 1
	case 0x0b, 0x0c: // data1, flag
		return r.readFixed(1)
	case 0x05: // data2
		return r.readFixed(2)
	case 0x06, 0x0e, 0x13, 0x17: // data4, strp, ref4, sec_offset
		return r.readFixed(4)
	case 0x01, 0x07: // addr, data8
		return r.readFixed(8)
	case 0x0f: // udata
		return r.readULEB128()
	case 0x18: // exprloc
		length := r.readULEB128()
		r.offset += int(length)
		return 0
	}
	throw("unexpected form in debug information")
	return 0
}

// An abbreviation gives the tag and the attributes of the entries that start with its number (7.5.3).
type abbreviation struct {
	tag    uint64
	fields []struct{ attribute, form uint64 }
}

// A debugEntry is a debugging information entry, reduced to the attributes that tracebacks need.
type debugEntry struct {
	tag                uint64
	name, origin       int // offsets in .debug_str and .debug_info
	low, size          uint64
	ranges             int // an offset in .debug_ranges, or -1
	callFile, callLine int
}

// A codeRange is a contiguous part of the code of one function, or of one inlined call.
type codeRange struct {
	low, high   uint32
	entryOffset uint32 // in .debug_info
}

// debugInfo is the index of a module's one compilation unit.
type debugInfo struct {
	module        *module
	abbreviations []abbreviation
	codeRanges    []codeRange // a function comes before the calls that are inlined in it
}

// readDebugInfo indexes the code ranges of m.
func readDebugInfo(m *module) *debugInfo {
	const unitHeaderSize = 11
	d := &debugInfo{module: m, abbreviations: readAbbreviations(m.abbrev.items())}
	var unitBase uint64
	for r := (dwarfReader{m.info.items(), unitHeaderSize}); r.offset < len(r.data); {
		offset := uint32(r.offset)
		switch e := d.readEntry(&r); {
		case e.tag == tagCompileUnit:
			unitBase = e.low
		case e.tag != tagSubprogram && e.tag != tagInlinedSubroutine:
		case e.ranges >= 0:
			d.addRanges(e.ranges, unitBase, offset)
		case e.size > 0:
			d.codeRanges = append(d.codeRanges, codeRange{uint32(e.low), uint32(e.low + e.size), offset})
		}
	}
	return d
}

// readAbbreviations parses .debug_abbrev. It relies on LLVM's consecutive numbering from 1. Number 0 ends a
// list of children.
func readAbbreviations(section []byte) []abbreviation {
	table := []abbreviation{{}}
	for r := (dwarfReader{data: section}); r.offset < len(r.data) && r.readULEB128() != 0; {
		a := abbreviation{tag: r.readULEB128()}
		r.offset++ // whether it has children
		for {
			attribute, form := r.readULEB128(), r.readULEB128()
			if attribute == 0 {
				break
			}
			a.fields = append(a.fields, struct{ attribute, form uint64 }{attribute, form})
		}
		table = append(table, a)
	}
	return table
}

func (d *debugInfo) readEntry(r *dwarfReader) debugEntry {
	a := &d.abbreviations[r.readULEB128()]
	e := debugEntry{tag: a.tag, ranges: -1}
	for _, field := range a.fields {
		switch value := r.readAttribute(field.form); field.attribute {
		case attributeName:
			e.name = int(value)
		case attributeAbstractOrigin:
			e.origin = int(value)
		case attributeLowPC:
			e.low = value
		case attributeHighPC:
			e.size = value
		case attributeRanges:
			e.ranges = int(value)
		case attributeCallFile:
			e.callFile = int(value)
		case attributeCallLine:
			e.callLine = int(value)
		}
	}
	return e
}

// addRanges reads a range list (2.17.3).
func (d *debugInfo) addRanges(list int, base uint64, entryOffset uint32) {
	for r := (dwarfReader{d.module.ranges.items(), list}); ; {
		switch low, high := r.readFixed(8), r.readFixed(8); {
		case low == 0 && high == 0:
			return
		case low == ^uint64(0):
			base = high
		default:
			d.codeRanges = append(d.codeRanges, codeRange{uint32(base + low), uint32(base + high), entryOffset})
		}
	}
}

func (d *debugInfo) readEntryAt(offset int) debugEntry {
	return d.readEntry(&dwarfReader{d.module.info.items(), offset})
}

func (d *debugInfo) getFunctionName(e debugEntry) string {
	if e.origin != 0 {
		e = d.readEntryAt(e.origin)
	}
	name := dwarfReader{d.module.str.items(), e.name}
	return name.readString()
}

// findLocations returns the calls that are in progress at pc, innermost first.
func (d *debugInfo) findLocations(pc uintptr) []sourceLocation {
	address := uint32(pc - d.module.text)
	var covering []codeRange
	for _, x := range d.codeRanges {
		if x.low <= address && address < x.high {
			covering = append(covering, x)
		}
	}
	if covering == nil {
		return nil
	}
	lines := readLineTable(d.module.line.items())
	file, line := lines.findLine(uint64(address))
	var locations []sourceLocation
	for i := len(covering) - 1; i >= 0; i-- {
		e := d.readEntryAt(int(covering[i].entryOffset))
		locations = append(locations,
			newSourceLocation(d.getFunctionName(e), lines.files[file], line, d.module.text+uintptr(covering[0].low)))
		file, line = e.callFile, e.callLine
	}
	outermost := &locations[len(locations)-1]
	outermost.offset = pc + 1 - outermost.entry
	return locations
}
