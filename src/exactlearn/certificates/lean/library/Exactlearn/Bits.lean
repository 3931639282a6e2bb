/-!
# Loops that are cheap in the kernel, and sets as bits

The kernel unfolds a bare recursor many times faster than a definition by pattern matching. The compiler cannot
translate one, so each loop has a twin that is proved equal to it.
-/

namespace Exactlearn

variable {α β : Type}

@[macro_inline] def pick (c : Bool) (yes no : α) : α := Bool.casesOn c no yes

@[simp] theorem pick_eq (c : Bool) (a b : α) : pick c a b = if c then a else b := by cases c <;> rfl

/-- The kernel is lazy, and remembers results by their terms. This evaluates `n`, so that equal calls look alike. -/
@[inline] def force (n : Nat) (f : Nat → α) : α := Nat.casesOn n (f 0) fun k => f k.succ

@[simp] theorem force_eq (n : Nat) (f : Nat → α) : force n f = f n := by cases n <;> rfl

/-- A loop from `n - 1` down to 0, which passes a number on. -/
noncomputable def down (last : Nat → β) (step : Nat → (Nat → β) → Nat → β) (n state : Nat) : β :=
  Nat.rec (motive := fun _ => Nat → β) last step n state

@[specialize] def downCompiled (last : Nat → β) (step : Nat → (Nat → β) → Nat → β) : Nat → Nat → β
  | 0, state => last state
  | n + 1, state => step n (downCompiled last step n) state

@[simp] theorem down_zero (last : Nat → β) (step) : down last step 0 = last := rfl

@[simp] theorem down_succ (last : Nat → β) (step n) : down last step (n + 1) = step n (down last step n) := rfl

@[csimp] theorem down_compiled : @down = @downCompiled := by
  funext _ _ _ n
  induction n with
  | zero => rfl
  | succ n ih => rw [down_succ, ih]; rfl

noncomputable def fold (step : α → β → β) (last : β) (l : List α) : β :=
  List.rec (motive := fun _ => β) last (fun a _ => step a) l

@[inline] def foldCompiled (step : α → β → β) (last : β) (l : List α) : β := l.foldr step last

@[simp] theorem fold_nil (step : α → β → β) (last) : fold step last [] = last := rfl

@[simp] theorem fold_cons (step : α → β → β) (last a l) : fold step last (a :: l) = step a (fold step last l) := rfl

@[csimp] theorem fold_compiled : @fold = @foldCompiled := by
  funext _ _ _ _ l
  induction l <;> simp_all [foldCompiled]

def each (l : List α) (f : α → β) : List β := fold (fun a rest => f a :: rest) [] l

@[simp] theorem each_eq (l : List α) (f : α → β) : each l f = l.map f := by induction l <;> simp_all [each]

def gather (l : List α) (f : α → List β) : List β := fold (fun a rest => fold List.cons rest (f a)) [] l

@[simp] theorem gather_eq (l : List α) (f : α → List β) : gather l f = l.flatMap f := by
  induction l <;> simp_all [gather]
  simp [fold_compiled, foldCompiled]

def every (l : List α) (p : α → Bool) : Bool := fold (fun a rest => pick (p a) rest false) true l

@[simp] theorem every_eq (l : List α) (p : α → Bool) : every l p = l.all p := by induction l <;> simp_all [every]

def exist (l : List α) (p : α → Bool) : Bool := fold (fun a rest => pick (p a) true rest) false l

@[simp] theorem exist_eq (l : List α) (p : α → Bool) : exist l p = l.any p := by induction l <;> simp_all [exist]

/-- `p` holds of the numbers below `n`. A long check is split into theorems of this form. -/
def Below (p : Nat → Bool) (n : Nat) : Prop := ∀ i < n, p i = true

def range (p : Nat → Bool) (start length : Nat) : Bool :=
  down (fun _ => true) (fun i rest _ => pick (force (Nat.add start i) p) (rest 0) false) length 0

theorem Below.zero {p} : Below p 0 := nofun

theorem Below.extend {p start} (before : Below p start) (length stop) (adds : Nat.beq (start + length) stop = true)
    (next : range p start length = true) : Below p stop := by
  cases Nat.eq_of_beq_eq_true adds
  clear adds
  induction length with
  | zero => exact before
  | succ n ih =>
    simp [range] at next ih
    intro i hi
    by_cases h : i = start + n
    · exact h ▸ next.1
    · exact ih next.2 i (by omega)

/-! ## Sets as bits -/

@[simp] theorem land_eq (a b : Nat) : Nat.land a b = a &&& b := rfl

@[simp] theorem lor_eq (a b : Nat) : Nat.lor a b = a ||| b := rfl

@[simp] theorem mod_eq (a b : Nat) : Nat.mod a b = a % b := rfl

def minus (a b : Nat) : Nat := Nat.xor a (Nat.land a b)

@[simp] theorem testBit_minus (a b i : Nat) : (minus a b).testBit i = (a.testBit i && !b.testBit i) := by
  show (a ^^^ (a &&& b)).testBit i = _
  cases h : a.testBit i <;> simp [h]

def Inside (a b : Nat) : Prop := ∀ i, a.testBit i = true → b.testBit i = true

def inside (a b : Nat) : Bool := Nat.beq (Nat.land a b) a

@[simp] theorem inside_iff {a b : Nat} : inside a b = true ↔ Inside a b := by
  simp only [inside, Nat.beq_eq, land_eq]
  refine ⟨fun h i hi => ?_, fun h => Nat.eq_of_testBit_eq fun i => by simpa using h i⟩
  rw [← h] at hi
  simp at hi
  exact hi.2

theorem Inside.and {a b : Nat} (h : Inside a b) (c : Nat) : Inside (a &&& c) b := fun i hi => h i (by simp_all)

theorem eq_zero_iff {a : Nat} : a = 0 ↔ ∀ i, a.testBit i = false :=
  ⟨by simp +contextual, fun h => Nat.eq_of_testBit_eq (by simpa using h)⟩

def union (l : List α) (f : α → Nat) : Nat := fold (fun a => Nat.lor (f a)) 0 l

@[simp] theorem testBit_union (l : List α) (f : α → Nat) (i) :
    (union l f).testBit i = l.any fun a => (f a).testBit i := by induction l <;> simp_all [union]

def meet (full : Nat) (l : List α) (f : α → Nat) : Nat := fold (fun a => Nat.land (f a)) full l

@[simp] theorem testBit_meet (full) (l : List α) (f : α → Nat) (i) :
    (meet full l f).testBit i = (l.all (fun a => (f a).testBit i) && full.testBit i) := by
  induction l <;> simp_all [meet, Bool.and_assoc]

/-- The set has at most one element. -/
def single (a : Nat) : Bool := Nat.beq (Nat.land a (Nat.sub a 1)) 0

theorem single_iff_pow {a : Nat} (h : a ≠ 0) : single a = true ↔ ∃ i, a = 2 ^ i := by
  simpa [single, Nat.isPowerOfTwo] using Nat.and_sub_one_eq_zero_iff_isPowerOfTwo h

theorem single_iff {a : Nat} : single a = true ↔ ∀ i j, a.testBit i = true → a.testBit j = true → i = j := by
  by_cases h : a = 0
  · simp [h, single]
  rw [single_iff_pow h]
  constructor
  · rintro ⟨k, rfl⟩ i j
    simp only [Nat.testBit_two_pow, decide_eq_true_eq]
    omega
  · intro same
    have ⟨k, hk⟩ := Nat.exists_testBit_of_ne_zero h
    refine ⟨k, Nat.eq_of_testBit_eq fun i => Bool.eq_iff_iff.2 ?_⟩
    simp only [Nat.testBit_two_pow, decide_eq_true_eq]
    exact ⟨same k i hk, fun e => e ▸ hk⟩

/-! ## Counting bits -/

def ones (a : Nat) : Nat := if a = 0 then 0 else ones (a / 2) + a % 2

@[simp] theorem ones_zero : ones 0 = 0 := by simp [ones]

theorem ones_half (a : Nat) : ones a = ones (a / 2) + (a.testBit 0).toNat := by
  rw [ones, Nat.toNat_testBit]
  split <;> simp [*]

theorem ones_le_add {a b c : Nat} (h : ∀ i, a.testBit i = true → b.testBit i = true ∨ c.testBit i = true) :
    ones a ≤ ones b + ones c := by
  induction a using ones.induct generalizing b c with
  | case1 => simp
  | case2 a _ ih =>
    have := @ih (b / 2) (c / 2) fun i => by simpa only [Nat.testBit_div_two] using h (i + 1)
    have first := h 0
    rw [ones_half a, ones_half b, ones_half c]
    revert first
    cases a.testBit 0 <;> cases b.testBit 0 <;> cases c.testBit 0 <;> simp <;> omega

theorem ones_le {a b : Nat} (h : Inside a b) : ones a ≤ ones b := by
  simpa using ones_le_add (c := 0) fun i hi => .inl (h i hi)

theorem ones_split (a b : Nat) : ones (a &&& b) + ones (minus a b) = ones a := by
  induction a using ones.induct generalizing b with
  | case1 => simp [minus]
  | case2 a _ ih =>
    have half : minus a b / 2 = minus (a / 2) (b / 2) := Nat.eq_of_testBit_eq (by simp [Nat.testBit_div_two])
    rw [ones_half a, ones_half (a &&& b), ones_half (minus a b), ← ih (b / 2), half, Nat.and_div_two,
      Nat.testBit_and, testBit_minus]
    cases a.testBit 0 <;> cases b.testBit 0 <;> simp <;> omega

theorem ones_and_pred {a : Nat} (h : a ≠ 0) : ones (a &&& (a - 1)) + 1 = ones a := by
  induction a using ones.induct with
  | case1 => contradiction
  | case2 a _ ih =>
    rw [ones_half a, ones_half (a &&& _), Nat.and_div_two, Nat.testBit_and, Nat.testBit_zero, Nat.testBit_zero]
    rcases Nat.mod_two_eq_zero_or_one a with last | last
    · simp [last, show (a - 1) / 2 = a / 2 - 1 by omega, ih (by omega)]
    · simp [last, show (a - 1) / 2 = a / 2 by omega, show (a - 1) % 2 = 0 by omega]

theorem ones_eq_zero {a : Nat} (h : ones a = 0) : a = 0 :=
  Decidable.byContradiction fun ne => by have := ones_and_pred ne; omega

theorem ones_single {a : Nat} (h : single a = true) : ones a ≤ 1 := by
  by_cases zero : a = 0
  · simp [zero]
  · simp [single] at h
    simp [← ones_and_pred zero, h]

/-- A step for each element. -/
def count (a : Nat) : Nat :=
  down (fun _ => 0) (fun _ rest a => Nat.casesOn a 0 fun less => Nat.succ (rest (Nat.land a less))) a a

@[simp] theorem count_eq (a : Nat) : count a = ones a := by
  unfold count
  generalize step : (fun _ rest a => _ : Nat → (Nat → Nat) → Nat → Nat) = f
  suffices ∀ fuel a, a ≤ fuel → down (fun _ => 0) f fuel a = ones a from this a a (Nat.le_refl a)
  intro fuel
  induction fuel with
  | zero => simp
  | succ fuel ih =>
    subst step
    rintro (_ | a) h
    · exact ones_zero.symm
    · rw [← ones_and_pred (Nat.succ_ne_zero a), ← ih _ (Nat.le_trans Nat.and_le_right (by omega))]
      rfl

theorem exists_elements (a : Nat) :
    ∃ l : List Nat, l.Nodup ∧ (∀ i, i ∈ l ↔ a.testBit i = true) ∧ l.length = ones a := by
  induction a using ones.induct with
  | case1 => exact ⟨[], by simp⟩
  | case2 a _ ih =>
    have ⟨l, nodup, mem, length⟩ := ih
    have shifted : (l.map (· + 1)).Nodup := nodup.map _ (by omega)
    rw [ones_half a]
    cases first : a.testBit 0
    · exact ⟨_, shifted, by rintro (_ | i) <;> simp [first, mem, Nat.testBit_div_two], by simp [length]⟩
    · exact ⟨0 :: l.map (· + 1), by simp [shifted],
        by rintro (_ | i) <;> simp [first, mem, Nat.testBit_div_two], by simp [length]⟩

end Exactlearn
