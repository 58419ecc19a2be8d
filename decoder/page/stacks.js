// The stacks of one run or two, as one tree. A class is the innermost frame.
import { nameKey, shortName } from './text.js';
/** @import { ProfileData, SymbolData } from './data.js' */

/** @typedef {{key: string}} Keyed a method or class, as the state and the address refer to it */
/** @typedef {SymbolData & Keyed & {number: number, short: string, isClass: boolean}} Name */

/** @type {SymbolData} */
const nativeCode = { name: '[native code]', id: '[native code]', assembly: '', native: true, role: 'library' };

/** Whether it only passes control on. @param {Name} name */
export const isPlumbing = ({ role }) => role === 'plumbing' || role === 'resumer';

export class Stacks {
  /** @type {Name[]} */
  names = [{ number: 0, key: '', name: 'All', short: 'All', id: '', assembly: '', native: true, role: 'library', isClass: false }];
  // By stack. Stack 0 is the empty one, and a parent comes before its children.
  parent = [0];
  name = [this.names[0]];
  firstChild = [0];
  nextSibling = [0];
  /** @type {Map<string, Name>} */
  #namesByIdentity = new Map();
  /** @type {Map<number, number>[]} by name, then by parent */
  #known = [];
  /** @type {Uint8Array | undefined} */
  #outermost;

  /** @param {boolean} hidesNative whether a native frame's weight goes to the method that called it */
  constructor(hidesNative = false) {
    this.hidesNative = hidesNative;
  }

  /** @param {SymbolData} symbol @param {boolean} isClass @param {boolean} isWhole its name must not be shortened */
  #intern(symbol, isClass, isWhole = symbol.native || symbol.group === true || symbol.name.startsWith('[')) {
    const identity = `${isClass}\0${symbol.id}\0${symbol.assembly}`;
    let name = this.#namesByIdentity.get(identity);
    if (!name) {
      name = { ...symbol, key: nameKey(symbol.id, symbol.assembly, isClass), number: this.names.length, short: isWhole ? symbol.name : shortName(symbol.name), isClass };
      this.names.push(name);
      this.#namesByIdentity.set(identity, name);
    }
    return name;
  }

  /** The name for stacks without a frame of the program: an assembly's in brackets, or that of native code. @param {string} [assembly] */
  standIn(assembly) {
    const name = `[${assembly}]`;
    return this.#intern(assembly ? { name, id: name, assembly, native: false, role: 'library' } : nativeCode, false);
  }

  /** @param {number} parent @param {Name} name */
  #child(parent, name) {
    const known = (this.#known[name.number] ??= new Map());
    let stack = known.get(parent);
    if (!stack) {
      stack = this.parent.push(parent) - 1;
      this.name.push(name);
      this.firstChild.push(0);
      this.nextSibling.push(this.firstChild[parent]);
      this.firstChild[parent] = stack;
      known.set(parent, stack);
    }
    return stack;
  }

  /** Returns the stack of each row of each table. @param {ProfileData} profile */
  add({ symbols, stacks, tables, recorded }) {
    /** @type {Name[][]} */
    const [methods, classes] = [[], []];
    const own = [0];
    // Arrays go by the numbers of names, so no name may be added later.
    for (const assembly of new Set(['', ...symbols.map((symbol) => symbol.assembly)])) this.standIn(assembly);
    stacks.symbol.forEach((symbol, i) => {
      const method = (methods[symbol] ??= this.#intern(symbols[symbol - 1], false));
      const parent = own[i + 1 - stacks.back_to_parent[i]];
      own.push(this.hidesNative && method.native ? parent : this.#child(parent, method));
    });
    // Waits have calls such as Task.Result in the place of classes, and those have no namespace to leave out.
    const waits = tables[recorded.find(({ name }) => name === 'wait')?.table ?? -1];
    return tables.map((rows) => rows.class.map((symbol, i) => {
      const wasAllNative = rows.stack[i] !== 0 && own[rows.stack[i]] === 0;
      const stack = wasAllNative ? this.#child(0, this.standIn()) : own[rows.stack[i]];
      return symbol ? this.#child(stack, (classes[symbol] ??= this.#intern(symbols[symbol - 1], true, rows === waits || undefined))) : stack;
    }));
  }

  /** By stack: 1 unless its innermost name recurs further out. */
  get outermost() {
    if (this.#outermost) return this.#outermost;
    const flags = new Uint8Array(this.parent.length);
    const open = new Int32Array(this.names.length);
    const pending = [{ stack: 0, isLeaving: false }];
    for (let step = pending.pop(); step; step = pending.pop()) {
      const { stack, isLeaving } = step;
      const { number } = this.name[stack];
      open[number] += isLeaving ? -1 : 1;
      if (isLeaving) continue;
      flags[stack] = Number(open[number] === 1);
      pending.push({ stack, isLeaving: true });
      for (let child = this.firstChild[stack]; child; child = this.nextSibling[child]) pending.push({ stack: child, isLeaving: false });
    }
    return (this.#outermost = flags);
  }

  /** The weight of the stacks with a name that is wanted. @param {Float64Array} self @param {boolean[]} wanted by name */
  weightWith(self, wanted) {
    const inside = new Uint8Array(self.length);
    let sum = 0;
    for (let stack = 1; stack < self.length; stack++) {
      inside[stack] = inside[this.parent[stack]] || Number(wanted[this.name[stack].number]);
      sum += inside[stack] * self[stack];
    }
    return sum;
  }
}
