import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { unsavedEdits } from "./edit-queue.js";

interface Props {
  value: string;
  label: string;
  placeholder?: string;
  onSave(text: string): void;
}

/** A text that is saved by Enter, or by leaving the field. Once that is done or refused, it shows `value` again. */
export function Field({ value, label, placeholder, onSave }: Props): VNode {
  const field = useRef<HTMLInputElement>(null);
  const isTyping = useRef(false);
  const show = (): void => {
    isTyping.current = false;
    if (field.current && field.current.value !== value) field.current.value = value;
  };
  useLayoutEffect(show, []);
  useLayoutEffect(() => {
    if (!isTyping.current && unsavedEdits() === 0) show();
  });
  const save = (): void => {
    const text = field.current?.value.trim() ?? value;
    if (!isTyping.current) return;
    isTyping.current = false;
    if (!value) show();
    if (text !== value) onSave(text);
  };
  return (
    <input
      ref={field}
      type="text"
      dir="auto"
      aria-label={label}
      placeholder={placeholder}
      maxLength={2000}
      spellcheck={false}
      autocomplete="off"
      onInput={() => {
        isTyping.current = true;
      }}
      onBlur={save}
      onKeyDown={({ key, isComposing }) => {
        if (key === "Escape") show();
        if (key === "Enter" && !isComposing) save();
      }}
    />
  );
}
