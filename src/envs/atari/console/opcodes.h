// The 6507's 256 opcodes, for the interpreter and the translator.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_OPCODES_H_
#define SHOAL_ENVS_ATARI_CONSOLE_OPCODES_H_

// Addressing modes, in order of instruction length: one byte, two from MODE_IMM on, and three from
// MODE_ABS on.
typedef enum atari_mode {
  MODE_IMP,  // implied
  MODE_ACC,  // A
  MODE_IMM,  // #value
  MODE_REL,  // a branch
  MODE_ZP,   // zero page
  MODE_ZPX,  // zero page,X
  MODE_ZPY,  // zero page,Y
  MODE_IZX,  // (zero page,X)
  MODE_IZY,  // (zero page),Y
  MODE_ABS,  // absolute
  MODE_ABX,  // absolute,X
  MODE_ABY,  // absolute,Y
  MODE_IND,  // (absolute)
} atari_mode;

// clang-format off
typedef enum atari_operation {
  OP_ADC, OP_ALR, OP_ANC, OP_AND, OP_ANE, OP_ARR, OP_ASL, OP_BCC, OP_BCS, OP_BEQ,
  OP_BIT, OP_BMI, OP_BNE, OP_BPL, OP_BRK, OP_BVC, OP_BVS, OP_CLC, OP_CLD, OP_CLI,
  OP_CLV, OP_CMP, OP_CPX, OP_CPY, OP_DCP, OP_DEC, OP_DEX, OP_DEY, OP_EOR, OP_INC,
  OP_INX, OP_INY, OP_ISC, OP_JAM, OP_JMP, OP_JSR, OP_LAS, OP_LAX, OP_LDA, OP_LDX,
  OP_LDY, OP_LSR, OP_LXA, OP_NOP, OP_ORA, OP_PHA, OP_PHP, OP_PLA, OP_PLP, OP_RLA,
  OP_ROL, OP_ROR, OP_RRA, OP_RTI, OP_RTS, OP_SAX, OP_SBC, OP_SBX, OP_SEC, OP_SED,
  OP_SEI, OP_SHA, OP_SHX, OP_SHY, OP_SLO, OP_SRE, OP_STA, OP_STX, OP_STY, OP_TAS,
  OP_TAX, OP_TAY, OP_TSX, OP_TXA, OP_TXS, OP_TYA,
} atari_operation;

// The opcode table, as X(opcode in hex, operation, addressing mode, base cycles). The cycles are
// the hardware's, except that ALE gives A7 one more.
#define ATARI_OPCODES(X) \
  X(00, BRK, IMP, 7) X(01, ORA, IZX, 6) X(02, JAM, IMP, 2) X(03, SLO, IZX, 8) \
  X(04, NOP, ZP,  3) X(05, ORA, ZP,  3) X(06, ASL, ZP,  5) X(07, SLO, ZP,  5) \
  X(08, PHP, IMP, 3) X(09, ORA, IMM, 2) X(0A, ASL, ACC, 2) X(0B, ANC, IMM, 2) \
  X(0C, NOP, ABS, 4) X(0D, ORA, ABS, 4) X(0E, ASL, ABS, 6) X(0F, SLO, ABS, 6) \
  X(10, BPL, REL, 2) X(11, ORA, IZY, 5) X(12, JAM, IMP, 2) X(13, SLO, IZY, 8) \
  X(14, NOP, ZPX, 4) X(15, ORA, ZPX, 4) X(16, ASL, ZPX, 6) X(17, SLO, ZPX, 6) \
  X(18, CLC, IMP, 2) X(19, ORA, ABY, 4) X(1A, NOP, IMP, 2) X(1B, SLO, ABY, 7) \
  X(1C, NOP, ABX, 4) X(1D, ORA, ABX, 4) X(1E, ASL, ABX, 7) X(1F, SLO, ABX, 7) \
  X(20, JSR, ABS, 6) X(21, AND, IZX, 6) X(22, JAM, IMP, 2) X(23, RLA, IZX, 8) \
  X(24, BIT, ZP,  3) X(25, AND, ZP,  3) X(26, ROL, ZP,  5) X(27, RLA, ZP,  5) \
  X(28, PLP, IMP, 4) X(29, AND, IMM, 2) X(2A, ROL, ACC, 2) X(2B, ANC, IMM, 2) \
  X(2C, BIT, ABS, 4) X(2D, AND, ABS, 4) X(2E, ROL, ABS, 6) X(2F, RLA, ABS, 6) \
  X(30, BMI, REL, 2) X(31, AND, IZY, 5) X(32, JAM, IMP, 2) X(33, RLA, IZY, 8) \
  X(34, NOP, ZPX, 4) X(35, AND, ZPX, 4) X(36, ROL, ZPX, 6) X(37, RLA, ZPX, 6) \
  X(38, SEC, IMP, 2) X(39, AND, ABY, 4) X(3A, NOP, IMP, 2) X(3B, RLA, ABY, 7) \
  X(3C, NOP, ABX, 4) X(3D, AND, ABX, 4) X(3E, ROL, ABX, 7) X(3F, RLA, ABX, 7) \
  X(40, RTI, IMP, 6) X(41, EOR, IZX, 6) X(42, JAM, IMP, 2) X(43, SRE, IZX, 8) \
  X(44, NOP, ZP,  3) X(45, EOR, ZP,  3) X(46, LSR, ZP,  5) X(47, SRE, ZP,  5) \
  X(48, PHA, IMP, 3) X(49, EOR, IMM, 2) X(4A, LSR, ACC, 2) X(4B, ALR, IMM, 2) \
  X(4C, JMP, ABS, 3) X(4D, EOR, ABS, 4) X(4E, LSR, ABS, 6) X(4F, SRE, ABS, 6) \
  X(50, BVC, REL, 2) X(51, EOR, IZY, 5) X(52, JAM, IMP, 2) X(53, SRE, IZY, 8) \
  X(54, NOP, ZPX, 4) X(55, EOR, ZPX, 4) X(56, LSR, ZPX, 6) X(57, SRE, ZPX, 6) \
  X(58, CLI, IMP, 2) X(59, EOR, ABY, 4) X(5A, NOP, IMP, 2) X(5B, SRE, ABY, 7) \
  X(5C, NOP, ABX, 4) X(5D, EOR, ABX, 4) X(5E, LSR, ABX, 7) X(5F, SRE, ABX, 7) \
  X(60, RTS, IMP, 6) X(61, ADC, IZX, 6) X(62, JAM, IMP, 2) X(63, RRA, IZX, 8) \
  X(64, NOP, ZP,  3) X(65, ADC, ZP,  3) X(66, ROR, ZP,  5) X(67, RRA, ZP,  5) \
  X(68, PLA, IMP, 4) X(69, ADC, IMM, 2) X(6A, ROR, ACC, 2) X(6B, ARR, IMM, 2) \
  X(6C, JMP, IND, 5) X(6D, ADC, ABS, 4) X(6E, ROR, ABS, 6) X(6F, RRA, ABS, 6) \
  X(70, BVS, REL, 2) X(71, ADC, IZY, 5) X(72, JAM, IMP, 2) X(73, RRA, IZY, 8) \
  X(74, NOP, ZPX, 4) X(75, ADC, ZPX, 4) X(76, ROR, ZPX, 6) X(77, RRA, ZPX, 6) \
  X(78, SEI, IMP, 2) X(79, ADC, ABY, 4) X(7A, NOP, IMP, 2) X(7B, RRA, ABY, 7) \
  X(7C, NOP, ABX, 4) X(7D, ADC, ABX, 4) X(7E, ROR, ABX, 7) X(7F, RRA, ABX, 7) \
  X(80, NOP, IMM, 2) X(81, STA, IZX, 6) X(82, NOP, IMM, 2) X(83, SAX, IZX, 6) \
  X(84, STY, ZP,  3) X(85, STA, ZP,  3) X(86, STX, ZP,  3) X(87, SAX, ZP,  3) \
  X(88, DEY, IMP, 2) X(89, NOP, IMM, 2) X(8A, TXA, IMP, 2) X(8B, ANE, IMM, 2) \
  X(8C, STY, ABS, 4) X(8D, STA, ABS, 4) X(8E, STX, ABS, 4) X(8F, SAX, ABS, 4) \
  X(90, BCC, REL, 2) X(91, STA, IZY, 6) X(92, JAM, IMP, 2) X(93, SHA, IZY, 6) \
  X(94, STY, ZPX, 4) X(95, STA, ZPX, 4) X(96, STX, ZPY, 4) X(97, SAX, ZPY, 4) \
  X(98, TYA, IMP, 2) X(99, STA, ABY, 5) X(9A, TXS, IMP, 2) X(9B, TAS, ABY, 5) \
  X(9C, SHY, ABX, 5) X(9D, STA, ABX, 5) X(9E, SHX, ABY, 5) X(9F, SHA, ABY, 5) \
  X(A0, LDY, IMM, 2) X(A1, LDA, IZX, 6) X(A2, LDX, IMM, 2) X(A3, LAX, IZX, 6) \
  X(A4, LDY, ZP,  3) X(A5, LDA, ZP,  3) X(A6, LDX, ZP,  3) X(A7, LAX, ZP,  4) \
  X(A8, TAY, IMP, 2) X(A9, LDA, IMM, 2) X(AA, TAX, IMP, 2) X(AB, LXA, IMM, 2) \
  X(AC, LDY, ABS, 4) X(AD, LDA, ABS, 4) X(AE, LDX, ABS, 4) X(AF, LAX, ABS, 4) \
  X(B0, BCS, REL, 2) X(B1, LDA, IZY, 5) X(B2, JAM, IMP, 2) X(B3, LAX, IZY, 5) \
  X(B4, LDY, ZPX, 4) X(B5, LDA, ZPX, 4) X(B6, LDX, ZPY, 4) X(B7, LAX, ZPY, 4) \
  X(B8, CLV, IMP, 2) X(B9, LDA, ABY, 4) X(BA, TSX, IMP, 2) X(BB, LAS, ABY, 4) \
  X(BC, LDY, ABX, 4) X(BD, LDA, ABX, 4) X(BE, LDX, ABY, 4) X(BF, LAX, ABY, 4) \
  X(C0, CPY, IMM, 2) X(C1, CMP, IZX, 6) X(C2, NOP, IMM, 2) X(C3, DCP, IZX, 8) \
  X(C4, CPY, ZP,  3) X(C5, CMP, ZP,  3) X(C6, DEC, ZP,  5) X(C7, DCP, ZP,  5) \
  X(C8, INY, IMP, 2) X(C9, CMP, IMM, 2) X(CA, DEX, IMP, 2) X(CB, SBX, IMM, 2) \
  X(CC, CPY, ABS, 4) X(CD, CMP, ABS, 4) X(CE, DEC, ABS, 6) X(CF, DCP, ABS, 6) \
  X(D0, BNE, REL, 2) X(D1, CMP, IZY, 5) X(D2, JAM, IMP, 2) X(D3, DCP, IZY, 8) \
  X(D4, NOP, ZPX, 4) X(D5, CMP, ZPX, 4) X(D6, DEC, ZPX, 6) X(D7, DCP, ZPX, 6) \
  X(D8, CLD, IMP, 2) X(D9, CMP, ABY, 4) X(DA, NOP, IMP, 2) X(DB, DCP, ABY, 7) \
  X(DC, NOP, ABX, 4) X(DD, CMP, ABX, 4) X(DE, DEC, ABX, 7) X(DF, DCP, ABX, 7) \
  X(E0, CPX, IMM, 2) X(E1, SBC, IZX, 6) X(E2, NOP, IMM, 2) X(E3, ISC, IZX, 8) \
  X(E4, CPX, ZP,  3) X(E5, SBC, ZP,  3) X(E6, INC, ZP,  5) X(E7, ISC, ZP,  5) \
  X(E8, INX, IMP, 2) X(E9, SBC, IMM, 2) X(EA, NOP, IMP, 2) X(EB, SBC, IMM, 2) \
  X(EC, CPX, ABS, 4) X(ED, SBC, ABS, 4) X(EE, INC, ABS, 6) X(EF, ISC, ABS, 6) \
  X(F0, BEQ, REL, 2) X(F1, SBC, IZY, 5) X(F2, JAM, IMP, 2) X(F3, ISC, IZY, 8) \
  X(F4, NOP, ZPX, 4) X(F5, SBC, ZPX, 4) X(F6, INC, ZPX, 6) X(F7, ISC, ZPX, 6) \
  X(F8, SED, IMP, 2) X(F9, SBC, ABY, 4) X(FA, NOP, IMP, 2) X(FB, ISC, ABY, 7) \
  X(FC, NOP, ABX, 4) X(FD, SBC, ABX, 4) X(FE, INC, ABX, 7) X(FF, ISC, ABX, 7)
// clang-format on

#endif  // SHOAL_ENVS_ATARI_CONSOLE_OPCODES_H_
