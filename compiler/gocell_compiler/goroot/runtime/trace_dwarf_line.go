package runtime

// An interpreter for DWARF 4 line number programs (section 6.2), which map an address to a file and a line.

// A lineTable is a program that emits rows of address, file and line, with its header.
type lineTable struct {
	program             dwarfReader
	files               []string // numbered from 1
	instructionSize     uint64
	lineBase, lineRange int
	operandCounts       []byte // of the standard opcodes, from 1; the special opcodes follow those
}

const (
	lineExtended    = 0
	lineCopy        = 1
	lineAdvancePC   = 2
	lineAdvanceLine = 3
	lineSetFile     = 4
	lineConstAddPC  = 8

	lineEndSequence = 1
	lineSetAddress  = 2
)

func readLineTable(section []byte) lineTable {
	const lengthsAndVersion = 4 + 2 + 4
	r := dwarfReader{section, lengthsAndVersion}
	t := lineTable{files: []string{""}, instructionSize: r.readFixed(1)}
	r.offset += 2 // operations in an instruction, and whether a row starts a statement
	t.lineBase = int(int8(r.readFixed(1)))
	t.lineRange = int(r.readFixed(1))
	standardOpcodes := int(r.readFixed(1)) - 1
	t.operandCounts = section[r.offset : r.offset+standardOpcodes]
	r.offset += standardOpcodes

	directories := []string{""}
	for directory := r.readString(); directory != ""; directory = r.readString() {
		directories = append(directories, directory+"/")
	}
	for name := r.readString(); name != ""; name = r.readString() {
		t.files = append(t.files, directories[r.readULEB128()]+name)
		r.readULEB128() // time
		r.readULEB128() // size
	}
	t.program = r
	return t
}

type lineRow struct {
	address    uint64
	file, line int
}

// findLine runs the program up to the row that covers address. It returns zeros if there is none.
func (t *lineTable) findLine(address uint64) (file, line int) {
	r := t.program
	initial := lineRow{file: 1, line: 1}
	row, previous := initial, lineRow{}
	for r.offset < len(r.data) {
		emits, endsSequence := t.executeInstruction(&r, &row)
		if !emits {
			continue
		}
		if previous.file != 0 && previous.address <= address && address < row.address {
			return previous.file, previous.line
		}
		previous = row
		if endsSequence {
			row, previous = initial, lineRow{}
		}
	}
	return 0, 0
}

// executeInstruction applies the next instruction of r to row.
func (t *lineTable) executeInstruction(r *dwarfReader, row *lineRow) (emitsRow, endsSequence bool) {
	firstSpecial := len(t.operandCounts) + 1
	switch opcode := int(r.readFixed(1)); {
	case opcode >= firstSpecial:
		row.address += uint64((opcode-firstSpecial)/t.lineRange) * t.instructionSize
		row.line += t.lineBase + (opcode-firstSpecial)%t.lineRange
		return true, false
	case opcode == lineCopy:
		return true, false
	case opcode == lineAdvancePC:
		row.address += r.readULEB128() * t.instructionSize
	case opcode == lineAdvanceLine:
		row.line += int(r.readSLEB128())
	case opcode == lineSetFile:
		row.file = int(r.readULEB128())
	case opcode == lineConstAddPC:
		row.address += uint64((255-firstSpecial)/t.lineRange) * t.instructionSize
	case opcode == lineExtended:
		length := int(r.readULEB128())
		end := r.offset + length
		extended := r.readFixed(1)
		if extended == lineSetAddress {
			row.address = r.readFixed(8)
		}
		r.offset = end
		return extended == lineEndSequence, extended == lineEndSequence
	default:
		for range t.operandCounts[opcode-1] {
			r.readULEB128()
		}
	}
	return false, false
}
